// What reports are written to: paragraphs, headings and tables. Texts are any bytes.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "model/events.hpp"
#include "render/table.hpp"

namespace skein::render {

// How many rows of a table are shown.
struct RowLimit {
  std::optional<size_t> asked;  // 0 for all

  [[nodiscard]] size_t room_for(size_t rows, size_t usual = 20) const {
    return asked == 0 ? rows : std::min(rows, asked.value_or(usual));
  }
};

struct TextStyle {
  size_t width = 100;
  RowLimit rows;
  bool bold_headings = false;
  std::set<std::string, std::less<>> sections;  // empty for the usual ones
};

constexpr auto section_names = std::to_array<std::string_view>(
    {"diagnosis", "processes", "requests",      "gpu",     "idle",      "queues",      "launches",
     "copies",    "start-up",  "families",      "by-zone", "by-module", "by-operator", "by-shape",
     "locks",     "steps",     "critical-path", "ranks",   "clocks",    "zones",       "kernels",
     "samples",   "memory",    "counters",      "findings"});

using Cells = std::vector<std::string>;

class Page {
 public:
  explicit Page(TextStyle style) : style_(std::move(style)) {}
  virtual ~Page() = default;

  [[nodiscard]] const TextStyle& style() const { return style_; }
  [[nodiscard]] bool wants(std::string_view section, bool is_usual = true) const {
    return style_.sections.empty() ? is_usual : style_.sections.contains(section);
  }

  virtual void heading(std::string_view title) = 0;
  // The end is kept, and the start is shortened to make room for it.
  virtual void line_with_end(std::string_view start, std::string_view end) = 0;
  void line(std::string_view text) { line_with_end(text, ""); }
  virtual void paragraph(std::string_view text) = 0;
  // A paragraph under a table.
  virtual void note(std::string_view text) = 0;
  // A note about the command line.
  virtual void hint(std::string_view text) = 0;
  // One of a numbered list, which refers to a section.
  virtual void item(size_t number, std::string_view text, std::string_view section,
                    const Lead& lead) = 0;
  virtual void table(const Table& table) = 0;
  virtual void findings(std::span<const Finding> findings) = 0;

  // How many of so many rows the style allows, and the note about the others.
  [[nodiscard]] size_t room_for(size_t rows) const { return style_.rows.room_for(rows); }
  virtual void note_left_out(size_t rows) = 0;

  // cells(row) gives the cells of one row, and lead(row) its Lead. An empty table is left out.
  template <class Row>
  void section(std::string_view title, std::vector<Table::Column> columns,
               const std::vector<Row>& rows, auto&& cells, auto&& lead) {
    if (rows.empty()) return;
    Table shown(std::move(columns));
    for (const Row& row : std::span(rows).first(room_for(rows.size())))
      shown.add_row(cells(row), lead(row));
    heading(title);
    table(shown);
    note_left_out(rows.size());
  }
  template <class Row>
  void section(std::string_view title, std::vector<Table::Column> columns,
               const std::vector<Row>& rows, auto&& cells) {
    section(title, std::move(columns), rows, cells, [](const Row& /*row*/) { return Lead(); });
  }

 private:
  TextStyle style_;
};

// Empty if the whole is zero.
std::string percent(Nanos part, Nanos whole);

}  // namespace skein::render
