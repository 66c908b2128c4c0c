#include "formats/rocpd/roster.hpp"

#include <fmt/core.h>

#include "base/numbers.hpp"

namespace skein::rocpd {
namespace {

Properties stand_in_columns(Table table) {
  switch (table) {
    case Table::process:
      return {{"pid", "0"}, {"command", "(unknown)"}};
    case Table::thread:
      return {{"tid", "0"}, {"name", "(unknown)"}};
    case Table::agent:
      // AMD's exporter looks agents up by absolute index, so this takes none of a real one.
      return {{"type", "CPU"},
              {"absolute_index", "65535"},
              {"logical_index", "65535"},
              {"type_index", "65535"},
              {"name", "(unknown)"}};
    default:
      return {{"uri", "(unknown)"}};
  }
}

}  // namespace

Id Roster::add(Entity entity) {
  Ids& ids = ids_[static_cast<size_t>(entity.table)];
  const bool is_counted = entity.id >= 1 && entity.id <= ids.last_counted;
  if (entity.id == null || is_counted || !ids.chosen.insert(entity.id).second) {
    do {
      entity.id = ++ids.last_counted;
    } while (ids.chosen.contains(entity.id));
  }
  rows_.add(entity);
  return entity.id;
}

Id Roster::stand_in(Table table, const Owners& place) {
  const std::tuple key = {table, place.node, place.process};
  if (const auto known = stand_ins_.find(key); known != stand_ins_.end()) return known->second;
  // Out of the way of the small numbers that callers choose.
  const Id id = (Id{1} << 31) - 1 - static_cast<Id>(stand_ins_.size());
  Entity entity = {table, id, place, stand_in_columns(table)};
  entity.columns.emplace(invented, "1");
  return stand_ins_[key] = add(std::move(entity));
}

std::string label_of(const Entity& agent) {
  const std::string_view type = text_of(agent.columns, "type");
  return fmt::format("{} {}", type.empty() ? "agent" : type,
                     number_of(agent.columns, "type_index"));
}

std::string_view text_of(const Properties& columns, std::string_view name) {
  const auto column = columns.find(name);
  return column == columns.end() ? std::string_view() : column->second;
}

int64_t number_of(const Properties& columns, std::string_view name) {
  return parse_number<int64_t>(text_of(columns, name)).value_or(0);
}

}  // namespace skein::rocpd
