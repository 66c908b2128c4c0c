// Sorts more records than fit in memory.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/file.hpp"

namespace skein {

// Records with equal keys keep their order. Those past the budget go to a temporary file.
class SpillSort {
 public:
  using Receiver = std::function<void(int64_t key, std::string_view record)>;

  explicit SpillSort(size_t budget_bytes = size_t{8} << 20) : budget_(budget_bytes) {}

  void add(int64_t key, std::string_view record = {});
  [[nodiscard]] uint64_t size() const { return count_; }

  // Passes on every record, smallest key first, and frees all memory and disk.
  void drain(const Receiver& receive);

 private:
  struct Entry {
    int64_t key;
    uint32_t offset;
    uint32_t size;
  };

  void drain_memory(const Receiver& receive);
  void spill();
  void merge_runs(const Receiver& receive) const;

  size_t budget_;
  uint64_t count_ = 0;
  std::vector<Entry> entries_;
  std::string records_;
  File file_;
  std::vector<uint64_t> run_ends_;  // sorted runs lie one after another in the file
};

}  // namespace skein
