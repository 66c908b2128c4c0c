// Tells times that cannot be true from the events around them. Tracers write zero where they got no
// time, and one such event would stretch a trace of milliseconds over months.
#pragma once

#include <optional>

#include "model/time_range.hpp"

namespace skein {

class TimeCheck {
 public:
  // With the slack of a tracer that has subtracted some small offset from it.
  static bool is_at_zero(Nanos start) { return start > -1'000'000 && start < 1'000'000; }

  void add_host_event(TimeRange span) { host_.add(span); }
  void add_gpu_work(TimeRange span);

  // The rest is for when all have been added.
  [[nodiscard]] bool trusts_host_at_zero() const { return host_.trusts_zero(); }
  // Of the host's events that are trusted.
  [[nodiscard]] TimeRange host_range() const;
  [[nodiscard]] TimeRange whole_host_range() const { return host_.all(); }
  [[nodiscard]] TimeRange gpu_range() const { return gpu_.all(); }
  [[nodiscard]] uint64_t gpu_count() const { return gpu_.at_zero.count + gpu_.others.count; }

  // If not, no GPU work lies far from the host's events, though some may contradict its launch.
  [[nodiscard]] bool may_have_stray_gpu_work() const;
  [[nodiscard]] bool is_stray_zero(TimeRange work) const;
  // A device's clock that is off as a whole has this true of most of its work.
  [[nodiscard]] bool is_contradicted(TimeRange work, std::optional<TimeRange> launch) const;

 private:
  struct Group {
    TimeRange range;
    uint64_t count = 0;
  };
  struct Events {
    Group at_zero;
    Group others;

    void add(TimeRange span);
    [[nodiscard]] TimeRange all() const;
    [[nodiscard]] bool trusts_zero() const;
  };

  Events host_;
  Events gpu_;
  double gpu_busy_ = 0;  // how long a queue could have made work wait, in nanoseconds
};

}  // namespace skein
