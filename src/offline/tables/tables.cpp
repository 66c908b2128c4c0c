#include "tables/tables.hpp"

#include "tables/declaring.hpp"

namespace skein::tables {

std::optional<size_t> Table::index_of(std::string_view column) const {
  const auto found = std::ranges::find(columns, column, &Column::name);
  return found == columns.end() ? std::nullopt : std::optional<size_t>(found - columns.begin());
}

const std::vector<Table>& all_tables() {
  static const std::vector<Table> all = [] {
    std::vector<Table> tables;
    for (const auto declare :
         {event_tables, gpu_tables, stack_tables, request_tables, process_tables})
      std::ranges::move(declare(), std::back_inserter(tables));
    return tables;
  }();
  return all;
}

const Table* find_table(std::string_view name) {
  const auto found = std::ranges::find(all_tables(), name, &Table::name);
  return found == all_tables().end() ? nullptr : &*found;
}

}  // namespace skein::tables
