// A table as a stream of Arrow's C interface.
#pragma once

#include "api/arrow_abi.hpp"
#include "index/index.hpp"

namespace skein::api {

// `columns` are places among the table's.
ArrowArrayStream arrow_stream(std::shared_ptr<index::Index> index, const tables::Table& table,
                              std::vector<size_t> columns);

// One column of a record batch. Its texts must not add up to 2 GiB.
ArrowArray arrow_column(tables::Type type, std::span<const tables::Cell> cells);

// The places of these columns, or of all if none is named. Throws an Error for an unknown one.
std::vector<size_t> places_of(std::span<const std::string> names, const tables::Table& table);

}  // namespace skein::api
