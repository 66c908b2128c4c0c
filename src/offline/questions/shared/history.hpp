// Where each thread was at any time. It is kept in a temporary file, at about six bytes a zone,
// since the GPU work and the steps that ask for it come after all zones.
#pragma once

#include <unordered_map>
#include <utility>

#include "base/records.hpp"
#include "model/catalog.hpp"
#include "model/parcel.hpp"
#include "questions/shared/places.hpp"

namespace skein::questions {

class History {
 public:
  // Of a trace that is cut to the zones called `within`, all other time is outside any zone.
  History(const Catalog& catalog, bool keeps_shapes, std::optional<std::string> within)
      : catalog_(catalog), keeps_shapes_(keeps_shapes), within_(std::move(within)) {}

  [[nodiscard]] bool is_cut() const { return within_.has_value(); }

  struct SiteInfo {
    uint32_t name;
    Role role;
    bool is_wanted;    // it and what it holds are not cut away
    bool is_backward;  // an operator of PyTorch's backward pass
    uint32_t line;     // where an operator was called, as the number of a name
  };
  // Returns what it has learnt of the parcel's sites.
  const std::vector<SiteInfo>& add(const Parcel& parcel);
  // After the last add() that has zones. It may be called again.
  void seal();

  // A stretch in which one zone was the innermost.
  struct Stay {
    Nanos start;
    Nanos end;
    uint32_t place;
    Key thread;
  };
  Stay at(Key thread, Nanos time) {
    // Most calls ask for the same stay again, or for the next.
    if (thread != thread_ahead_ || ahead_.size() < 3) return look_up(thread, time);
    if (ahead_[1].time <= time) ahead_ = ahead_.subspan(1);
    if (time < ahead_[0].time || time >= ahead_[1].time) return look_up(thread, time);
    return {ahead_[0].time, ahead_[1].time, ahead_[0].place, thread};
  }
  // The same, except that a thread which is long outside all zones is taken to wait for the thread
  // of its process that works the longest, and one that is long outside all operators and calls
  // for a backward pass that runs meanwhile.
  Stay behind(Key thread, Nanos time);

  // Calls visit(stay) for each, cut to that stretch. `find` is one of the two above.
  void for_each(Stay (History::*find)(Key, Nanos), Key thread, Nanos from, Nanos to, auto&& visit) {
    while (from < to) {
      Stay stay = (this->*find)(thread, from);
      stay.start = from;
      from = stay.end = std::min(stay.end, to);
      visit(stay);
    }
  }

  // Those that have zones, the one that works the longest first.
  [[nodiscard]] std::span<const Key> threads_of(Key process) const;
  // When its last zone ends.
  [[nodiscard]] Nanos end_of(Key thread) const;

  Places places;

 private:
  struct Change {
    Nanos time;
    uint32_t place;

    static std::string pack(std::span<const Change> changes);
    static void unpack(std::string_view bytes, std::span<Change> changes);
  };
  struct Line {
    Records<Change> changes;
    Change latest = {-time_limit, 0};
    uint64_t at_work = 0;
    bool runs_backward = false;
  };
  struct Open {
    const Zone* zone;
    uint32_t place;
    bool is_wanted;
  };

  void add_run(const Parcel& parcel, Line& line, std::span<const Zone> zones);
  void change(Line& line, Change next) const;
  Stay look_up(Key thread, Nanos time);

  const Catalog& catalog_;
  bool keeps_shapes_;
  std::optional<std::string> within_;
  std::vector<SiteInfo> sites_;
  std::vector<Open> open_;
  std::unordered_map<Key, Line> lines_;
  Key thread_ahead_ = 0;
  std::span<const Change> ahead_;  // from the stay that was found last, in the shelf's cache
  std::unordered_map<Key, std::vector<Key>> threads_;  // by process, once it is sealed
  std::unordered_map<Key, Key> backward_threads_;      // likewise
  std::shared_ptr<Records<Change>::Shelf> shelf_ = std::make_shared<Records<Change>::Shelf>(1024);
};

}  // namespace skein::questions
