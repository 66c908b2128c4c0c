// Finds what lies at an address, among stretches that do not overlap.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace skein::symbols {

template <class Content>
class RangeIndex {
 public:
  void add(uint64_t start, uint64_t end, const Content& content) {
    // A linker moves what it has discarded to address 0.
    if (start != 0 && start < end) ranges_.push_back({start, end, content});
  }

  // Call it before find(). Of those with one start, the last that was added is found.
  void seal() { std::ranges::stable_sort(ranges_, {}, &Range::start); }

  // Null if there is nothing.
  Content* find(uint64_t address) {
    auto after = std::ranges::upper_bound(ranges_, address, {}, &Range::start);
    return after != ranges_.begin() && address < after[-1].end ? &after[-1].content : nullptr;
  }

 private:
  struct Range {
    uint64_t start;
    uint64_t end;
    Content content;
  };

  std::vector<Range> ranges_;
};

}  // namespace skein::symbols
