// Tells SQLite's planner what the index can do for a table, and notes what was agreed.
#pragma once

#include <sqlite3.h>

#include "index/lookup.hpp"
#include "index/sorted_copy.hpp"

namespace skein::sql {

// How a statement uses a table at one place.
struct Plan {
  const tables::Table* table;
  tables::ColumnSet used_columns;
  std::vector<index::Term> terms;   // SQLite gives their values in this order
  bool is_by_id = false;            // by the first term
  std::vector<index::Order> order;  // SQLite relies on it
  size_t limit = 0;                 // with the offset; 0 if none is known

  uint64_t searches = 0;
  std::unique_ptr<index::Lookup> lookup;
  std::unique_ptr<index::SortedCopy> copy;
};

// Fills in the answers of `info`, too.
Plan make_plan(const tables::Table& table, uint64_t row_count, sqlite3_index_info* info);

}  // namespace skein::sql
