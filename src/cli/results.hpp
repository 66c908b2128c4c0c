// Prints the rows of queries as they come.
#pragma once

#include "sql/csv_result.hpp"

namespace skein::cli {

using sql::Print;

std::unique_ptr<sql::Result> table_result(Print print, size_t width);
// An array of objects for each statement.
std::unique_ptr<sql::Result> json_result(Print print);

}  // namespace skein::cli
