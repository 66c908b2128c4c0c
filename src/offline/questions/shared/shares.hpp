// Rows of a table that divides up some time.
#pragma once

#include <algorithm>
#include <string>
#include <tuple>
#include <vector>

#include "model/sums.hpp"

namespace skein::questions {

struct Sum {
  uint64_t count = 0;
  Nanos time = 0;
  Nanos longest = 0;
  Nanos longest_at = 0;

  void add(Nanos start, Nanos duration) { *this += {1, duration, duration, start}; }
  Sum& operator+=(const Sum& other) {
    count += other.count;
    add_to(time, other.time);
    if (other.longest > longest)
      std::tie(longest, longest_at) = std::tie(other.longest, other.longest_at);
    return *this;
  }
};

struct ShareRow {
  std::string_view kind;  // a fixed word
  std::string name;
  Sum sum;
};

// Makes one of those with the same kind and name, and puts the largest first.
inline void merge_and_sort(std::vector<ShareRow>& rows) {
  const auto key = [](const ShareRow& row) { return std::tie(row.kind, row.name); };
  std::ranges::sort(rows, {}, key);
  std::vector<ShareRow> merged;
  for (ShareRow& row : rows) {
    if (!merged.empty() && key(merged.back()) == key(row)) {
      merged.back().sum += row.sum;
    } else {
      merged.push_back(std::move(row));
    }
  }
  std::ranges::stable_sort(merged, std::greater(),
                           [](const ShareRow& row) { return row.sum.time; });
  rows = std::move(merged);
}

// Of the rows of that kind, or of all.
inline Sum sum_of(const std::vector<ShareRow>& rows, std::string_view kind = {}) {
  Sum sum;
  for (const ShareRow& row : rows) {
    if (kind.empty() || row.kind == kind) sum += row.sum;
  }
  return sum;
}

}  // namespace skein::questions
