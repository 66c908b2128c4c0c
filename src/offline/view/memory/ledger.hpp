// A part of the index that tells what had been allocated and freed by any moment. It has each
// allocation and free in order of time, and now and then a balance of all before.
#pragma once

#include "index/index.hpp"
#include "view/lanes/layout.hpp"

namespace skein::view {

// What blocks have in common.
struct Origin {
  Key thread = 0;
  std::string pool;
  StackId stack{};
  std::string zone;

  auto operator<=>(const Origin&) const = default;
};

// These are stored as they lie in memory.
struct Entry {
  static constexpr uint32_t is_free = 1;
  static constexpr uint32_t is_new = 2;
  static constexpr uint32_t is_at_peak = 4;
  static constexpr uint32_t is_leaked = 8;
  static constexpr uint32_t is_never_freed = 16;

  Nanos time = 0;
  uint64_t bytes = 0;
  double blocks = 0;
  uint32_t origin = 0;
  uint32_t flags = 0;
};

struct Amount {
  uint64_t bytes = 0;
  double blocks = 0;
};

// Of one origin. The last four are of the blocks that it has allocated so far.
struct Balance {
  Amount live;
  Amount allocated;
  Amount at_peak;
  Amount leaked;
  Amount never_freed;

  void add(const Entry& entry);
};

// A pool's bytes over time, divided among its largest functions or zones.
struct Strata {
  static constexpr size_t columns = 300;
  static constexpr size_t most_names = 8;

  std::vector<std::string> names;  // the last may stand for the rest
  std::vector<uint64_t> fullest;   // a level for each name in each column, at its fullest moment
  std::vector<Nanos> moments;      // when that is, or -1 where it is the column's start
};

struct PoolHistory {
  std::string pool;
  Key process = 0;
  uint64_t peak = 0;
  Nanos peak_time = 0;
  Strata by_function;
  Strata by_zone;
};

// Times count from the start of the trace.
struct LedgerContents {
  Catalog catalog;
  std::vector<Origin> origins;
  std::vector<PoolHistory> pools;  // those with the highest peaks, in that order
  uint64_t pool_count = 0;
  // Each page is the offsets of a balance for each origin, and of the entries after that.
  struct Page {
    Nanos time = 0;  // of its first entry
    Offset balances = 0;
    Offset entries = 0;
  };
  std::vector<Page> pages;
};

// For any number of threads.
class Ledger {
 public:
  explicit Ledger(index::Index& index);

  [[nodiscard]] const LedgerContents& contents() const { return contents_; }
  // For each origin, after all that happened no later than that.
  [[nodiscard]] std::vector<Balance> balances_at(Nanos time) const;

 private:
  std::shared_ptr<index::Part> part_;
  std::string image_;  // of the contents, whose texts may point into it
  LedgerContents contents_;
};

}  // namespace skein::view
