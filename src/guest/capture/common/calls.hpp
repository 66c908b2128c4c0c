// Zones for the calls of an API that reports them by callback, and the way back to such a zone
// from the correlation id that its GPU work arrives with.
#pragma once

#include <skein/abi.h>

#include <cstdint>
#include <cstdlib>
#include <mutex>

namespace skein::capture {

// One function of an API.
struct Function {
  skein_site site{};
  bool may_launch = false;  // or allocate: whatever has records that come late
  bool sends_work = false;  // a kernel, a copy or a fill, so its call stack is of interest
};

// Both texts must last.
Function function_named(const char* name, const char* category);

// Thread-safe, and never destroyed.
class Calls {
 public:
  // On the calling thread, around the call. A runtime calls its driver; whatever either of them
  // sends to the GPU belongs to the outermost call that may launch. Both return false if they
  // ignored the call, as one that began before the source did, or in a stop of the process.
  bool enter(Function& function, uint64_t correlation);
  // `error` is the API's name for it, if the call has failed. Only the outermost call keeps that,
  // since a runtime tries things on its driver.
  static bool leave(const Function& function, const char* error = nullptr);
  static bool is_in_call();
  // The zone of the innermost open call, or 0.
  static skein_id open_zone();
  // The zone of the open call that what is sent now belongs to, or 0.
  static skein_id open_launch();

  // Zero if the call was not recorded, or lies a million calls back and its place was taken.
  [[nodiscard]] skein_id launch_of(uint64_t correlation) const;

  // Around a fork.
  void lock() { mutex_.lock(); }
  void unlock() { mutex_.unlock(); }

 private:
  struct Launch {
    uint64_t correlation;
    skein_id zone;
  };
  static constexpr size_t capacity = size_t{1} << 20;

  mutable std::mutex mutex_;
  // Zeroed by the kernel, as its pages are first touched.
  Launch* launches_ = static_cast<Launch*>(std::calloc(capacity, sizeof(Launch)));
};

}  // namespace skein::capture
