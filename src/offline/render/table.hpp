// An aligned table of text that fits a terminal.
#pragma once

#include <string>
#include <vector>

#include "render/lead.hpp"

namespace skein::render {

class Table {
 public:
  enum class Kind {
    name,    // on the left; shortened when room is short
    word,    // on the left
    figure,  // on the right
    bar,     // on the left; the viewer draws the time of the row's lead instead
  };

  struct Column {
    std::string heading;
    Kind kind = Kind::figure;
    int expendability = 0;  // when room is very short, the highest goes first; 0 never does
  };

  struct Row {
    std::vector<std::string> cells;
    Lead lead;
    std::vector<std::string> exact;  // as far as any cell is rounded: "1234567 ns" or "" for each
  };

  explicit Table(std::vector<Column> columns) : columns_(std::move(columns)) {}

  // Any bytes: they are made printable.
  void add_row(const std::vector<std::string>& cells, Lead lead = {},
               std::vector<std::string> exact = {});

  [[nodiscard]] const std::vector<Column>& columns() const { return columns_; }
  [[nodiscard]] const std::vector<Row>& rows() const { return rows_; }

  // Columns that are empty in every row are left out.
  [[nodiscard]] std::string render(size_t width) const;

 private:
  [[nodiscard]] std::vector<size_t> fit_columns(size_t width) const;

  std::vector<Column> columns_;
  std::vector<Row> rows_;
};

}  // namespace skein::render
