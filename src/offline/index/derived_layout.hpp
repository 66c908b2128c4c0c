// How the derived timeline lies in its part: portions and pieces of directories as they fill up,
// then the image of the Contents, and last where that begins.
#pragma once

#include "tables/tables.hpp"

namespace skein::index {

struct Extent {
  uint64_t offset = 0;
  uint64_t size = 0;
};

// The lowest and the highest value of a column.
struct Bounds {
  int64_t low = INT64_MAX;
  int64_t high = INT64_MIN;
};

constexpr size_t most_bounded = 3;

// The columns of a table that have bounds: its id, its time and its size.
std::vector<size_t> bounded_columns(const tables::Table& table);

// NULL sorts first, so it counts as the lowest number.
inline int64_t bounded_value(const tables::Cell& cell) {
  const auto* integer = std::get_if<int64_t>(&cell);
  return integer != nullptr ? *integer : INT64_MIN;
}

// What a table has in one portion. Stored as it lies in memory.
struct Entry {
  Extent portion;
  Extent sites;  // those that its zones refer to
  uint32_t kind = 0;
  uint32_t rows = 0;
  uint64_t rows_before = 0;
  std::array<Bounds, most_bounded> bounds;
};

struct Directory {
  static constexpr size_t piece_entries = 256;

  uint64_t entries = 0;
  uint64_t rows = 0;
  std::vector<Extent> pieces;
};

struct Contents {
  Catalog catalog;
  std::vector<Finding> findings;
  // One for each table, and last one of all portions. In that, the first bounds are the time that
  // a portion of requests, batches or GPU operations covers.
  std::vector<Directory> directories;
};

}  // namespace skein::index
