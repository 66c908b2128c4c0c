// Sorts more records than fit in memory.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/spool.hpp"

namespace skein {

struct SortKey {
  int64_t first = 0;
  int64_t second = 0;

  bool operator==(const SortKey&) const = default;
  bool operator<(const SortKey& other) const {
    return first != other.first ? first < other.first : second < other.second;
  }
};

// Records past the budget go to a spool.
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

  // The same as read(), for one who asks for each record in turn. None may be added meanwhile.
  class Reader {
   public:
    explicit Reader(SpillSort& sort);
    ~Reader();

    // False after the last. A record lasts until the next call.
    bool next();

    SortKey key;
    std::string_view record;

   private:
    class Run;
    [[nodiscard]] bool is_after(const Run* one, const Run* other) const;

    const SpillSort& sort_;
    size_t next_entry_ = 0;  // if all are in memory
    std::vector<Run> runs_;
    std::vector<Run*> waiting_;  // a heap
    Run* current_ = nullptr;
  };

 private:
  struct Entry {
    SortKey key;
    uint32_t offset;
    uint32_t size;
  };

  [[nodiscard]] std::string_view record_of(const Entry& entry) const {
    return {records_.data() + entry.offset, entry.size};
  }
  void sort_memory();
  void spill();

  size_t budget_;
  Ties ties_;
  uint64_t count_ = 0;
  std::vector<Entry> entries_;
  std::string records_;
  Spool spool_{size_t{256} << 10};
  std::vector<uint64_t> run_ends_;  // sorted runs lie one after another in the spool
};

}  // namespace skein
