// The clock that every device is mapped to.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <ctime>
#include <optional>

namespace skein::clock {

inline int64_t host_now_ns() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

inline uint64_t wall_now_ns() {
  timespec now{};
  clock_gettime(CLOCK_REALTIME, &now);
  return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

// For a vendor's library that maps its devices to another of the host's clocks. That one has the
// same rate, and differs by steps: a suspend, or a change of the date.
class HostOffset {
 public:
  // `read` gives the other clock. Noise in the reading is not followed, so gaps stay as they were.
  void update(auto&& read) {
    int64_t narrowest = INT64_MAX;
    int64_t offset = 0;
    for (int attempt = 0; attempt < 5; ++attempt) {
      const int64_t before = host_now_ns();
      const auto other = static_cast<int64_t>(read());
      const int64_t width = host_now_ns() - before;
      if (width >= narrowest) continue;
      narrowest = width;
      offset = before + width / 2 - other;
    }
    if (!offset_ || std::abs(offset - *offset_) > narrowest + 1000) offset_ = offset;
  }

  [[nodiscard]] int64_t to_host(uint64_t other_ns) const {
    return static_cast<int64_t>(other_ns) + offset_.value_or(0);
  }

 private:
  std::optional<int64_t> offset_;
};

}  // namespace skein::clock
