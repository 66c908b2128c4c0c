// Finds events by their ids, one after another, as a join does. It is quick while each id lies near
// one that was asked for lately, as parents and launches do.
#pragma once

#include <list>

#include "index/derived.hpp"

namespace skein::index {

class Lookup {
 public:
  // The table's first column is `id`.
  Lookup(const Derived& derived, const tables::Table& table, tables::ColumnSet columns);

  // Null if there is none. It lasts until the next call.
  const Rows* find(int64_t id);

  // Whether the ids have been so scattered that a sorted copy of the table would have cost less.
  [[nodiscard]] bool has_cost_a_copy() const { return work_ > budget_; }

 private:
  struct Held {
    size_t entry;
    Bounds bounds;
    Rows rows;
    std::vector<std::pair<int64_t, uint32_t>> places;  // sorted by id

    bool choose(int64_t id);
  };

  Held& hold(size_t number);

  TableReader reader_;
  size_t width_;
  std::list<Held> held_;  // the one that was used last comes first
  size_t held_cells_ = 0;
  uint64_t work_ = 0;  // in rows that were loaded
  uint64_t budget_;
};

}  // namespace skein::index
