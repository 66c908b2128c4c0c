// Tells times that cannot be true from the events around them. Tracers write zero where they got no
// time, and one such event would stretch a trace of milliseconds over months.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "formats/import/launches.hpp"

namespace skein {

// Which events of the host are believed. The default believes all.
struct HostTimes {
  // With the slack of a tracer that has subtracted some small offset from it.
  static bool is_at_zero(Nanos start) { return start > -1'000'000 && start < 1'000'000; }
  // An era is about 39 hours.
  static int64_t era_of(Nanos time) { return time >> 47; }

  [[nodiscard]] bool trusts(TimeRange span) const {
    return is_at_zero(span.start) ? trusts_zero : !stray_eras.contains(era_of(span.end));
  }

  TimeRange range;  // of those that are
  bool trusts_zero = true;
  std::set<int64_t> stray_eras;
};

class TimeCheck {
 public:
  void add_host_event(TimeRange span, bool is_zone);
  void add_gpu_work(Key queue, TimeRange span);

  // The rest is for when all have been added.
  [[nodiscard]] HostTimes host_times() const;
  [[nodiscard]] TimeRange whole_host_range() const { return host_.all(); }
  [[nodiscard]] TimeRange gpu_range() const { return gpu_.all(); }
  [[nodiscard]] uint64_t gpu_count() const { return gpu_.at_zero.count + gpu_.others.count; }

  // If not, no GPU work lies far from the host's events, though some may contradict its launch.
  [[nodiscard]] bool may_have_stray_gpu_work(const HostTimes& host) const;
  [[nodiscard]] bool is_stray_zero(const HostTimes& host, TimeRange work) const;
  // A device's clock that is off as a whole has this true of most of its work.
  [[nodiscard]] bool is_contradicted(const HostTimes& host, const Launches::Work& work) const;

 private:
  struct Group {
    TimeRange range;
    uint64_t count = 0;
    bool has_only_zones = true;

    void add(TimeRange span);
  };
  struct Events {
    Group at_zero;
    Group others;
    bool has_zero_among_others = false;  // in the order of the file

    void add(TimeRange span);
    [[nodiscard]] TimeRange all() const;
    [[nodiscard]] bool trusts_zero() const;
  };

  Events host_;
  std::map<int64_t, Group> host_by_era_;  // of their ends, without those at zero
  Events gpu_;
  std::map<Key, Nanos> last_starts_;  // by queue
  double gpu_busy_ = 0;               // how long a queue could have made work wait, in nanoseconds
};

}  // namespace skein
