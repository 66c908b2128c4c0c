// The tables and views of rocpd 3.0.1. AMD's strict importer compares them with its own, down to
// the spelling of defaults and the order of foreign keys, and refuses any addition.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/rocpd/rows.hpp"

namespace skein::rocpd {

struct Column {
  std::string_view name;
  std::string_view definition;
  std::optional<Table> refers_to;
  std::vector<std::string_view> allowed;  // empty: any value

  [[nodiscard]] bool allows(std::string_view value) const;
};

struct TableSchema {
  std::string_view name;        // without "rocpd_" and the suffix
  std::vector<Column> columns;  // after id and guid

  // Null if there is none.
  [[nodiscard]] const Column* find(std::string_view column) const;
};

const TableSchema& schema_of(Table table);

// What tells one set of tables from others.
struct Identity {
  std::string guid;
  int patch_version = 1;  // 3.0.0 differs only in having no agents of type NIC

  [[nodiscard]] std::string suffix() const;
};

// A new guid.
std::string random_guid();

std::string tables_sql(const Identity& identity);
std::string views_sql(const Identity& identity);

}  // namespace skein::rocpd
