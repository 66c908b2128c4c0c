#pragma once

#include "view/session.hpp"

namespace skein::view {

// The first rows of a query that only reads. Throws an Error.
std::string query_json(Snapshot& trace, const std::string& query, Nanos time_allowed);

// The tables and their columns.
std::string schema_json();

}  // namespace skein::view
