// Sorts more records than fit in memory.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/file.hpp"

namespace skein {

struct SortKey {
  int64_t first = 0;
  int64_t second = 0;

  bool operator==(const SortKey&) const = default;
  bool operator<(const SortKey& other) const {
    return first != other.first ? first < other.first : second < other.second;
  }
};

// Records past the budget go to a temporary file.
class SpillSort {
 public:
  using Receiver = std::function<void(int64_t key, std::string_view record)>;
  using KeyReceiver = std::function<void(SortKey key, std::string_view record)>;

  // The order of records with equal keys.
  enum class Ties : uint8_t { as_added, by_bytes };

  explicit SpillSort(size_t budget_bytes = size_t{8} << 20, Ties ties = Ties::as_added)
      : budget_(budget_bytes), ties_(ties) {}

  void add(SortKey key, std::string_view record);
  void add(int64_t key, std::string_view record = {}) { add(SortKey{key}, record); }
  [[nodiscard]] uint64_t size() const { return count_; }

  // Passes on every record, smallest key first. More can be added afterwards.
  void read(const KeyReceiver& receive);
  // The same, and then frees all memory and disk.
  void drain(const Receiver& receive);

 private:
  struct Entry {
    SortKey key;
    uint32_t offset;
    uint32_t size;
  };

  void read_memory(const KeyReceiver& receive);
  void spill();
  void merge_runs(const KeyReceiver& receive) const;

  size_t budget_;
  Ties ties_;
  uint64_t count_ = 0;
  std::vector<Entry> entries_;
  std::string records_;
  File file_;
  std::vector<uint64_t> run_ends_;  // sorted runs lie one after another in the file
};

}  // namespace skein
