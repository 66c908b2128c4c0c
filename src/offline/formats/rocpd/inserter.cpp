#include "formats/rocpd/inserter.hpp"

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

}  // namespace

Inserter::Inserter(const Connection& connection, const std::string& table,
                   std::span<const std::string_view> columns)
    : width_(columns.size()),
      many_(connection, insert_sql(table, columns, rows_at_once)),
      one_(connection, insert_sql(table, columns, 1)),
      cells_(width_ * rows_at_once) {}

void Inserter::put(double number) {
  cells_[next_++].change(Cell::Kind::real, std::bit_cast<int64_t>(number));
}

void Inserter::put(std::string_view text) {
  Cell& cell = cells_[next_++];
  if (cell.kind == Cell::Kind::text && cell.text == text) return;
  cell.change(Cell::Kind::text, 0);
  std::string spare;
  cell.text = valid_utf8(text, spare);
}

void Inserter::flush() {
  const size_t count = std::exchange(next_, 0);
  for (size_t first = 0; first + width_ <= count; first += width_) {
    for (size_t i = 0; i < width_; ++i) cells_[first + i].bind_to(one_, i);
    one_.step();
  }
}

void Inserter::Cell::bind_to(Statement& statement, size_t parameter) const {
  const auto place = static_cast<int>(parameter);
  if (kind == Kind::text) return statement.bind(place, text);
  if (kind == Kind::real) return statement.bind(place, std::bit_cast<double>(number));
  statement.bind(place, number);
}

void Inserter::insert_all() {
  next_ = 0;
  for (size_t i = 0; i < cells_.size(); ++i) {
    if (!std::exchange(cells_[i].is_bound, true)) cells_[i].bind_to(many_, i);
  }
  many_.step();
}

}  // namespace skein::rocpd
