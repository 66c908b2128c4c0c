// How `skein arrow` passes columns to the Python package, through a pipe or a file.
//
// First come the number of columns, as a uint64_t, and a ColumnHead with the name for each. Then
// each record batch is a CellsHead with its buffers for each column. A CellsHead of no rows is the
// end. Both sides come from one build, so this is no promise to anyone.
#pragma once

#include <array>
#include <cstdint>

namespace skein::python {

enum class ColumnType : uint64_t { null, integer, real, text };

struct ColumnHead {
  ColumnType type;
  uint64_t name_size;
};

struct CellsHead {
  int64_t rows;
  int64_t nulls;
  // In bytes, of Arrow's buffers: the validity; the numbers or offsets; the texts.
  std::array<uint64_t, 3> sizes;
};

}  // namespace skein::python
