// Indexed copies of tables. The inner table of a join is searched once for each outer row, which a
// scan of the table could not afford.
#pragma once

#include <map>

#include "sql/handles.hpp"
#include "sql/plan.hpp"

namespace skein::sql {

// "(id integer, name text)"
std::string declaration_of(const tables::Table& table);

class Copies {
 public:
  Copies(const index::Derived& derived, const timeline::Progress& progress)
      : derived_(derived), progress_(progress) {}

  // It has a parameter for each term, and gives the table's columns and then the row's id.
  Statement search(const Plan& plan);

 private:
  void fill(const std::string& name, const Plan& plan);

  const index::Derived& derived_;
  const timeline::Progress& progress_;
  Connection connection_{nullptr, sqlite3_close};
  std::map<std::pair<const tables::Table*, uint64_t>, std::string> names_;
  std::map<std::string, std::string> indices_;  // by table and columns
  uint64_t made_ = 0;
};

}  // namespace skein::sql
