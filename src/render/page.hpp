// A page of text for a terminal: paragraphs, headings and tables.
#pragma once

#include <algorithm>
#include <array>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "model/events.hpp"
#include "render/table.hpp"

namespace skein::render {

struct TextStyle {
  size_t width = 100;
  size_t rows = 20;  // in each table; 0 for all
  bool bold_headings = false;
  std::set<std::string, std::less<>> sections;  // empty for the usual ones
};

constexpr auto section_names = std::to_array<std::string_view>(
    {"diagnosis",   "processes", "requests", "gpu",      "idle",          "queues",
     "launches",    "copies",    "start-up", "families", "by-zone",       "by-module",
     "by-operator", "by-shape",  "locks",    "steps",    "critical-path", "ranks",
     "clocks",      "zones",     "kernels",  "samples",  "memory",        "counters"});

using Cells = std::vector<std::string>;

class Page {
 public:
  explicit Page(TextStyle style) : style_(std::move(style)) {}

  [[nodiscard]] bool wants(std::string_view section, bool is_usual = true) const {
    return style_.sections.empty() ? is_usual : style_.sections.contains(section);
  }

  // Texts are any bytes: they are made printable.
  void line(std::string_view text);
  // The end is kept, and the start is shortened to make room for it.
  void line_with_end(std::string_view start, std::string_view end);
  void paragraph(std::string_view text, std::string_view indent = "");
  // A paragraph that hangs under its label.
  void item(std::string_view label, std::string_view text);
  void heading(std::string_view title);
  void table(const Table& table) { text_ += table.render(style_.width); }
  void findings(std::span<const Finding> findings);

  // How many of so many rows the style allows, and the note about the others.
  [[nodiscard]] size_t room_for(size_t rows) const {
    return style_.rows == 0 ? rows : std::min(rows, style_.rows);
  }
  void note_left_out(size_t rows);

  // cells(row) gives the cells of one row. An empty table is left out.
  template <class Row>
  void section(std::string_view title, std::vector<Table::Column> columns,
               const std::vector<Row>& rows, auto&& cells) {
    if (rows.empty()) return;
    Table shown(std::move(columns));
    for (const Row& row : std::span(rows).first(room_for(rows.size()))) shown.add_row(cells(row));
    heading(title);
    table(shown);
    note_left_out(rows.size());
  }

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  TextStyle style_;
  std::string text_;
};

// Each with its kind and count, and its detail wrapped below.
std::string findings_text(std::span<const Finding> findings, size_t width);

// Empty if the whole is zero.
std::string percent(Nanos part, Nanos whole);

}  // namespace skein::render
