// Inserts many rows with each statement, which is several times as fast as one by one.
#pragma once

#include <vector>

#include "formats/rocpd/sqlite.hpp"

namespace skein::rocpd {

class Inserter {
 public:
  Inserter(const Connection& connection, const std::string& table,
           std::span<const std::string_view> columns);

  // One for each column, in order, and then end_row().
  void put(int64_t number) {
    Cell& cell = cells_[next_++];
    if (cell.kind == Cell::Kind::integer && cell.number == number) return;
    cell.change(Cell::Kind::integer, number);
  }
  void put(double number);
  void put(std::string_view text);
  void put(const std::optional<std::string_view>& text) { text ? put(*text) : put(null); }
  void end_row() {
    if (next_ == cells_.size()) insert_all();
  }

  void flush();

 private:
  // A statement keeps its parameters, and most equal those of its last run, so need no binding.
  struct Cell {
    enum class Kind : uint8_t { integer, real, text };

    Kind kind = Kind::integer;
    bool is_bound = true;
    int64_t number = null;
    std::string text;

    void change(Kind new_kind, int64_t new_number) {
      kind = new_kind;
      number = new_number;
      is_bound = false;
    }
    void bind_to(Statement& statement, size_t parameter) const;
  };

  void insert_all();

  size_t width_;
  Statement many_;
  Statement one_;
  std::vector<Cell> cells_;
  size_t next_ = 0;
};

}  // namespace skein::rocpd
