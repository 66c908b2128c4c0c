// The tables of a trace, as SQLite's virtual tables.
#pragma once

#include <deque>

#include "sql/copies.hpp"

namespace skein::sql {

// What the tables share. It must outlive the connection.
struct Module {
  explicit Module(Traces given) : traces(std::move(given)) {}

  void create_tables(sqlite3* connection);

  Traces traces;
  Copies copies{traces};
  std::deque<Plan> plans;  // of the current statement
  std::exception_ptr failure;
};

}  // namespace skein::sql
