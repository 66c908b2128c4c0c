// Gathers the rows of one table, and inserts many with each statement, which is several times as
// fast as one by one.
#pragma once

#include <vector>

#include "base/arena.hpp"
#include "formats/rocpd/sqlite.hpp"

namespace skein::rocpd {

class Inserter {
 public:
  Inserter(const Connection& connection, const std::string& table,
           std::span<const std::string_view> columns);

  // One for each column, in order.
  void put(int64_t number) { gathered_.cells.push_back({Cell::Type::integer, 0, number}); }
  void put(double number);
  void put(std::string_view text);
  void put(const std::optional<std::string_view>& text) { text ? put(*text) : put(null); }

  [[nodiscard]] size_t gathered_bytes() const {
    return gathered_.cells.size() * sizeof(Cell) + gathered_.texts.bytes_used();
  }

  // Sets the rows so far aside for insert(), which may run on another thread while more are put.
  void set_aside();
  void insert();

 private:
  using Cell = sqlite::Cell;

  struct Batch {
    std::vector<Cell> cells;
    Arena texts;
  };

  size_t width_;
  Statement many_;
  Statement one_;
  Batch gathered_;
  Batch aside_;
};

}  // namespace skein::rocpd
