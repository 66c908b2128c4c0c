// Prints the rows of queries as they come.
#pragma once

#include <functional>

#include "sql/database.hpp"

namespace skein::cli {

using Print = std::function<void(std::string_view text)>;

std::unique_ptr<sql::Result> table_result(Print print, size_t width);
std::unique_ptr<sql::Result> csv_result(Print print);
// An array of objects for each statement.
std::unique_ptr<sql::Result> json_result(Print print);

}  // namespace skein::cli
