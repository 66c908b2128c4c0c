// The tables of an export. Every version has other columns, so those that are missing read as NULL.
#pragma once

#include <bit>
#include <map>
#include <span>

#include "formats/sqlite/opened.hpp"

namespace skein::nsight {

using sqlite::null;

class Row {
 public:
  explicit Row(const sqlite::Cell* cells) : cells_(cells) {}

  // `null` for anything but an integer.
  [[nodiscard]] int64_t integer(size_t column) const {
    return cells_[column].type == Type::integer ? cells_[column].bits : null;
  }
  // Zero for anything but a positive integer.
  [[nodiscard]] uint64_t count(size_t column) const {
    return std::max<int64_t>(integer(column), 0);
  }
  // Also of a blob.
  [[nodiscard]] std::string_view text(size_t column) const {
    return {cells_[column].bytes, cells_[column].size};
  }
  [[nodiscard]] std::optional<Value> number(size_t column) const {
    const sqlite::Cell& cell = cells_[column];
    if (cell.type == Type::real) return std::bit_cast<double>(cell.bits);
    return cell.type == Type::integer ? std::optional<Value>(cell.bits) : std::nullopt;
  }
  // From the time in this column to that in the next. Negative if either is missing.
  [[nodiscard]] Nanos duration(size_t start_column) const {
    const Nanos start = integer(start_column);
    const Nanos end = integer(start_column + 1);
    return is_valid_span(start, 0) && is_valid_span(end, 0) ? end - start : -1;
  }

 private:
  using Type = sqlite::Cell::Type;
  const sqlite::Cell* cells_;
};

class Tables {
 public:
  // "a|b" is the first of these columns that is there and not NULL.
  using Columns = std::initializer_list<std::string_view>;
  using Visitor = std::function<void(Row)>;

  explicit Tables(const Input& input);

  [[nodiscard]] const std::map<std::string, uint64_t>& sizes() const { return sizes_; }
  [[nodiscard]] bool has_rows(const std::string& table) const { return sizes_.contains(table); }
  [[nodiscard]] bool has_column(const std::string& table, std::string_view column) const;

  // A table that is missing has no rows. The next rows are fetched on another thread meanwhile, so
  // the visitor must not use the tables. `clauses` follow FROM, and may use the columns' names.
  void read(const std::string& table, Columns columns, const Visitor& visit) {
    read(table, columns, "", visit);
  }
  void read(const std::string& table, Columns columns, std::string_view clauses,
            const Visitor& visit);
  void query(const std::string& sql, const Visitor& visit);

  // Counts the rows of each table that was never read.
  void count_unread(Findings& findings) const;

 private:
  sqlite::Opened file_;
  const Input& input_;
  std::map<std::string, uint64_t> sizes_;  // of those that have rows
  std::set<std::string> read_;
  uint64_t all_rows_ = 1;
  uint64_t rows_done_ = 0;
};

}  // namespace skein::nsight
