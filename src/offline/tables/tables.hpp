// A trace as tables. SQL, CSV, Parquet, Arrow streams and docs/reference/tables.md all come from
// these declarations. Only ever add columns.
#pragma once

#include "tables/context.hpp"
#include "tables/portion.hpp"

namespace skein::tables {

enum class Type : uint8_t { integer, text, number, any };

struct Column {
  std::string_view name;
  Type type;
  std::string_view description;  // Markdown, without a full stop
};

// A bit for each column, by its place in the table.
using ColumnSet = uint64_t;
constexpr ColumnSet only(size_t column) {
  return ColumnSet{1} << column;
}

// The cells of some rows, column by column. A column that was not asked for is not filled.
using Cells = std::vector<std::vector<Cell>>;

struct Table {
  std::string_view name;
  std::string_view description;
  std::vector<Column> columns;
  // In CSV these add to the columns, or replace those of their names. Their places follow on.
  std::vector<Column> csv_columns;
  // Makes the rows that the table has in a portion, and returns how many they are. Texts last as
  // long as the portion, and until the next call with that context.
  std::function<size_t(const Portion&, Context&, ColumnSet, Cells&)> fill;

  [[nodiscard]] std::optional<size_t> index_of(std::string_view column) const;
  [[nodiscard]] ColumnSet all_columns() const { return only(columns.size()) - 1; }
};

const std::vector<Table>& all_tables();
// Null if there is none of that name.
const Table* find_table(std::string_view name);

}  // namespace skein::tables
