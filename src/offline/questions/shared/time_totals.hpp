// Counts and durations by name.
#pragma once

#include <algorithm>
#include <limits>
#include <string>
#include <vector>

#include "questions/shared/by_name.hpp"
#include "questions/shared/coverage.hpp"
#include "questions/shared/distribution.hpp"

namespace skein::questions {

struct TimeRow {
  std::string name;
  std::string_view kind;  // of a GPU operation
  uint64_t count = 0;
  uint64_t unfinished = 0;
  uint64_t bytes = 0;
  Nanos total = 0;  // of zones and GPU ranges, without the time that they have in common
  Nanos self = 0;
  Nanos mean = 0;
  Nanos min = 0;
  Nanos p50 = 0;
  Nanos p99 = 0;
  Nanos max = 0;
  bool exact = true;  // the percentiles; all else always is

  [[nodiscard]] uint64_t bytes_per_second() const {
    return total <= 0 ? 0
                      : static_cast<uint64_t>(std::min(
                            1e9 * static_cast<double>(bytes) / static_cast<double>(total), 1e19));
  }
};

class TimeTotals {
 public:
  // Sums are unsigned, so that they wrap on a nonsensical trace.
  struct Group {
    uint64_t count = 0;
    uint64_t total = 0;
    uint64_t repeated = 0;  // the part of the total that other events of the group cover too
    Coverage coverage;
    uint64_t self = 0;
    Nanos min = std::numeric_limits<Nanos>::max();
    Nanos max = 0;
    Distribution durations;
    uint64_t unfinished = 0;
    uint64_t bytes = 0;

    TimeRow row(std::string_view name, std::string_view kind = {});
  };

  Group& group(std::string_view name) { return groups_[name]; }

  void add(Group& group, Nanos duration, Nanos self, bool unfinished) {
    ++group.count;
    group.total += duration;
    group.self += self;
    group.min = std::min(group.min, duration);
    group.max = std::max(group.max, duration);
    group.durations.add(duration, spare_values_);
    if (unfinished) ++group.unfinished;
  }

  [[nodiscard]] bool has_overflowed() const { return groups_.has_overflowed(); }
  void append_rows(std::vector<TimeRow>& rows, std::string_view kind = {});

  static auto members(auto& self) {
    return std::tuple_cat(ByName<Group>::members(self.groups_), std::tie(self.spare_values_));
  }

 private:
  ByName<Group> groups_;
  int64_t spare_values_ = 2'000'000;
};

// The largest total first.
void sort_rows(std::vector<TimeRow>& rows);

}  // namespace skein::questions
