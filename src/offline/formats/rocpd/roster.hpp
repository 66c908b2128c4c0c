// Gives entities their ids, and invents those without which a row would vanish from AMD's views.
#pragma once

#include <map>
#include <unordered_set>

#include "formats/rocpd/rows.hpp"

namespace skein::rocpd {

class Roster {
 public:
  explicit Roster(Rows& rows) : rows_(rows) {}

  // The entity keeps its id if that is free, so that most rows can be told by the caller's number.
  Id add(Entity entity);

  // The process, thread, agent or code object of a place that lacks one.
  Id stand_in(Table table, const Owners& place);

 private:
  struct Ids {
    std::unordered_set<Id> chosen;
    Id last_counted = 0;  // all from 1 to this are taken
  };

  Rows& rows_;
  std::array<Ids, table_count> ids_;
  std::map<std::tuple<Table, Id, Id>, Id> stand_ins_;  // by node and process
};

// "GPU 0": what tells an agent from the others of its node.
std::string label_of(const Entity& agent);

// Empty, or 0, if the column is missing.
std::string_view text_of(const Properties& columns, std::string_view name);
int64_t number_of(const Properties& columns, std::string_view name);

}  // namespace skein::rocpd
