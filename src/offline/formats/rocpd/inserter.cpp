#include "formats/rocpd/inserter.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "base/text.hpp"

namespace skein::rocpd {
namespace {

constexpr size_t rows_at_once = 64;

// OR FAIL spares SQLite a journal for each statement.
std::string insert_sql(const std::string& table, std::span<const std::string_view> columns,
                       size_t rows) {
  std::string sql = "INSERT OR FAIL INTO " + quoted_name(table) + " (";
  std::string row = "(";
  for (const std::string_view column : columns) {
    sql += quoted_name(column) + ',';
    row += "?,";
  }
  sql.back() = row.back() = ')';
  for (size_t i = 0; i < rows; ++i) sql += (i == 0 ? " VALUES " : ",") + row;
  return sql;
}

// A statement keeps its parameters, so those that are as in its last run need no binding.
void run(Statement& statement, std::span<const sqlite::Cell> cells, const sqlite::Cell* last_run) {
  for (size_t i = 0; i < cells.size(); ++i) {
    if (last_run == nullptr || cells[i] != last_run[i])
      statement.bind(static_cast<int>(i), cells[i]);
  }
  statement.step();
}

}  // namespace

Inserter::Inserter(const Connection& connection, const std::string& table,
                   std::span<const std::string_view> columns)
    : width_(columns.size()),
      many_(connection, insert_sql(table, columns, rows_at_once)),
      one_(connection, insert_sql(table, columns, 1)) {}

void Inserter::put(double number) {
  gathered_.cells.push_back({Cell::Type::real, 0, std::bit_cast<int64_t>(number)});
}

void Inserter::put(std::string_view text) {
  std::vector<Cell>& cells = gathered_.cells;
  if (cells.size() >= width_) {
    const Cell above = cells[cells.size() - width_];
    if (above.type == Cell::Type::bytes && std::string_view(above.bytes, above.size) == text)
      return cells.push_back(above);
  }
  std::string spare;
  text = gathered_.texts.copy(valid_utf8(text, spare));
  // SQLite refuses a text long before this size, which must not wrap around to a small one.
  const auto size = static_cast<uint32_t>(std::min<size_t>(text.size(), UINT32_MAX));
  cells.push_back({Cell::Type::bytes, size, null, text.data()});
}

void Inserter::set_aside() {
  std::swap(gathered_, aside_);
  gathered_.cells.clear();
  gathered_.texts.clear();
}

void Inserter::insert() {
  std::span<const Cell> rest = aside_.cells;
  const auto insert_with = [&](Statement& statement, size_t count) {
    for (const Cell* last_run = nullptr; rest.size() >= count; rest = rest.subspan(count)) {
      run(statement, rest.first(count), last_run);
      last_run = rest.data();
    }
  };
  insert_with(many_, width_ * rows_at_once);
  insert_with(one_, width_);
}

}  // namespace skein::rocpd
