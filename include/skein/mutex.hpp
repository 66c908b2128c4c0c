// Mutexes that record how long they are waited for and held. docs/recording/api.md is the manual.
#ifndef SKEIN_MUTEX_HPP
#define SKEIN_MUTEX_HPP

#include <skein/skein.hpp>

#include <array>
#include <mutex>
#include <shared_mutex>
#include <string>
#include <utility>

#ifdef SKEIN_DISABLE
#define SKEIN_DETAIL_LOCK_EVENT(function, name) SKEIN_DETAIL_NO_EVENT(name, skein_detail_no_arg())
#else
#define SKEIN_DETAIL_LOCK_EVENT(function, name) \
  SKEIN_DETAIL_AT(                              \
      "lock", "",                               \
      Gate::is_open() ? function(&skein_here, skein_text_of(name), identity().data()) : 0)
#endif

namespace skein {

// What a mutex asks before it records.
struct AlwaysOpen {
  static constexpr bool is_open() { return true; }
};

// Wraps any mutex, recursive ones too. Each lock() is a zone "wait: NAME". Locks need not be
// released in order, so each hold is an async zone, "hold: NAME". Both are in the category "lock",
// and have the mutex's address as the argument "lock".
template <class Inner = std::mutex, class Gate = AlwaysOpen>
class Mutex {
 public:
  explicit Mutex(std::string_view name) { rename(name); }

  // Not while another thread may use it.
  void rename(std::string_view name) {
    wait_name_.assign("wait: ").append(name);
    hold_name_.assign("hold: ").append(name);
  }

  void lock() {
    wait_for([&] { inner_.lock(); });
    note_taken();
  }

  bool try_lock() {
    const bool is_taken = inner_.try_lock();
    if (is_taken) note_taken();
    return is_taken;
  }

  void unlock() {
    if (--depth_ == 0) SKEIN_ASYNC_END(hold_);
    inner_.unlock();
  }

 protected:
  Inner& inner() { return inner_; }

  template <class Take>
  void wait_for(Take take) const {
    const ScopedZone zone(SKEIN_DETAIL_LOCK_EVENT(skein_zone_begin_named, wait_name_));
    take();
  }

  [[nodiscard]] skein_id begin_hold() const {
    return SKEIN_DETAIL_LOCK_EVENT(skein_async_begin, hold_name_);
  }

 private:
  [[nodiscard]] std::array<skein_arg, 2> identity() const {
    return {arg("lock", reinterpret_cast<uintptr_t>(this)), skein_detail_no_arg()};
  }

  void note_taken() {
    if (depth_++ == 0) hold_ = begin_hold();
  }

  Inner inner_;
  std::string wait_name_;
  std::string hold_name_;
  unsigned depth_ = 0;  // these two are guarded by the mutex itself
  skein_id hold_ = 0;
};

// Each thread's shared hold is an async zone of its own, for up to 16 that it has at once.
template <class Inner = std::shared_mutex, class Gate = AlwaysOpen>
class SharedMutex : public Mutex<Inner, Gate> {
 public:
  using Mutex<Inner, Gate>::Mutex;

  void lock_shared() {
    this->wait_for([&] { this->inner().lock_shared(); });
    note_shared();
  }

  bool try_lock_shared() {
    const bool is_taken = this->inner().try_lock_shared();
    if (is_taken) note_shared();
    return is_taken;
  }

  void unlock_shared() {
    if (Hold* hold = hold_of(this)) SKEIN_ASYNC_END(std::exchange(*hold, {}).zone);
    this->inner().unlock_shared();
  }

 private:
  struct Hold {
    const void* mutex;
    skein_id zone;
  };

  // Visible, so that a lock taken in one library can be released in another.
  SKEIN_API static Hold* hold_of(const void* mutex) {
    static thread_local std::array<Hold, 16> holds{};
    for (Hold& hold : holds) {
      if (hold.mutex == mutex) return &hold;
    }
    return nullptr;
  }

  void note_shared() {
    if (Hold* vacant = hold_of(nullptr)) *vacant = {this, this->begin_hold()};
  }
};

}  // namespace skein

#endif
