#pragma once

#include <functional>

#include "sql/database.hpp"

namespace skein::sql {

using Print = std::function<void(std::string_view text)>;

// Prints the rows as they come.
std::unique_ptr<Result> csv_result(Print print);

}  // namespace skein::sql
