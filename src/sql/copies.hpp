// Indexed copies of tables. The inner table of a join is searched once for each outer row, which a
// scan of the trace could not afford.
#pragma once

#include <map>

#include "io/scan.hpp"
#include "sql/handles.hpp"

namespace skein::sql {

using io::Comparison;
using io::Condition;
using io::Scan;
using io::Traces;

// How a statement uses a table at one place.
struct Plan {
  const tables::Table* table;
  uint64_t used_columns;  // a bit for each
  std::vector<std::pair<size_t, Comparison>> terms;
  uint64_t searches = 0;
};

// "(id integer, name text)"
std::string declaration_of(const tables::Table& table);

class Copies {
 public:
  explicit Copies(const Traces& traces) : traces_(traces) {}

  // It has a parameter for each term, and gives the table's columns and then the row's id.
  Statement search(const Plan& plan);

 private:
  void fill(const std::string& name, const Plan& plan);

  const Traces& traces_;
  Connection connection_{nullptr, sqlite3_close};
  std::map<std::pair<const tables::Table*, uint64_t>, std::string> names_;
  std::map<std::string, std::string> indices_;  // by table and columns
  uint64_t made_ = 0;
};

}  // namespace skein::sql
