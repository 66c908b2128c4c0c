#include "model/read_ahead.hpp"

#include "base/worker.hpp"

namespace skein {
namespace {

// A place for one parcel, between the thread that fills it and the thread that empties it.
class Hatch {
 public:
  struct Closed {};

  // Throws Closed if nobody will take it.
  void give(Parcel& parcel, double done) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return !done_ || is_closed_; });
    if (is_closed_) throw Closed();
    std::swap(parcel, waiting_);
    done_ = done;
    lock.unlock();
    changed_.notify_one();
    parcel.clear();
  }

  // Nothing once it is closed and empty.
  std::optional<double> take(Parcel& parcel) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return done_ || is_closed_; });
    std::swap(parcel, waiting_);
    const std::optional<double> done = std::exchange(done_, {});
    lock.unlock();
    changed_.notify_one();
    return done;
  }

  // Either thread closes it when it leaves, for whatever reason.
  struct Visit {
    Hatch& hatch;

    ~Visit() {
      const std::scoped_lock lock(hatch.mutex_);
      hatch.is_closed_ = true;
      hatch.changed_.notify_one();
    }
  };

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  Parcel waiting_;
  std::optional<double> done_;  // set while a parcel waits
  bool is_closed_ = false;
};

}  // namespace

void read_ahead(const Reading& read, const Feed::Receiver& receive) {
  Hatch hatch;
  Worker worker;
  const Hatch::Visit taking{hatch};
  worker.start([&] {
    const Hatch::Visit giving{hatch};
    read([&](Parcel& parcel, double done) { hatch.give(parcel, done); });
  });
  Parcel parcel;
  while (const std::optional<double> done = hatch.take(parcel)) receive(parcel, *done);
  worker.wait();
}

}  // namespace skein
