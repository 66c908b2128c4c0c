// The tables of a trace, as SQLite's virtual tables.
#pragma once

#include <deque>

#include "sql/handles.hpp"
#include "sql/plan.hpp"

namespace skein::sql {

// "(id integer, name text)"
std::string declaration_of(const tables::Table& table);

// What the tables share. It must outlive the connection.
struct Module {
  explicit Module(const index::Derived& its_derived) : derived(its_derived) {}

  void create_tables(sqlite3* connection);

  const index::Derived& derived;
  timeline::Progress progress;  // it may throw to end a scan
  std::deque<Plan> plans;       // of the current statement
  std::exception_ptr failure;
};

}  // namespace skein::sql
