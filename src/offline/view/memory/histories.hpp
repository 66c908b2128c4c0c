// Works out the stacked charts of the pools, in two passes over a ledger's entries.
#pragma once

#include "view/memory/ledger.hpp"

namespace skein::view {

class Histories {
 public:
  // It fills in the pools of the contents, whose origins must be complete.
  Histories(LedgerContents& contents, std::vector<PoolPeak> peaks);

  void measure(const Entry& entry);
  // Between the passes.
  void choose();
  void draw(const Entry& entry);
  void finish();

 private:
  // One function or zone of one pool.
  struct Share {
    int64_t level = 0;
    int64_t highest = 0;
    size_t stratum = 0;
  };

  struct Chart {
    Strata* strata;
    std::map<std::string_view, Share> shares;
    std::vector<uint64_t> levels;  // of the strata, now
    uint64_t fullest = 0;          // in the current column
    Nanos time = 0;                // of the last entry

    void move_to(size_t column);
    void note_levels();
  };

  [[nodiscard]] size_t column_of(Nanos time) const;

  LedgerContents& contents_;
  std::vector<Chart> charts_;  // two for each pool
  std::vector<std::vector<std::pair<Chart*, Share*>>> by_origin_;
};

}  // namespace skein::view
