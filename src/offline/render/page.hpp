// What reports are written to: a terminal, the viewer, or JSON for scripts. Texts are any bytes.
#pragma once

#include <algorithm>
#include <optional>
#include <span>

#include "model/events.hpp"
#include "render/fields.hpp"

namespace skein::render {

// How many rows of a table are shown.
struct RowLimit {
  std::optional<size_t> asked;  // 0 for all
  size_t most_unasked = 20;

  [[nodiscard]] size_t room_for(size_t rows, size_t usual = SIZE_MAX) const {
    return asked == 0 ? rows : std::min(rows, asked.value_or(std::min(usual, most_unasked)));
  }
};

struct TextStyle {
  size_t width = 100;
  RowLimit rows;
  bool bold_headings = false;
  bool has_brief_budget = false;  // however many rows the other tables have
};

using Cells = std::vector<std::string>;

// This one is for scripts, and takes only what has a key. The pages for people derive from it, and
// take only what has words.
class Page {
 public:
  // Into an object that is open.
  explicit Page(Json& json) : style_{.rows = {0}}, json_(&json) {}
  virtual ~Page() = default;

  [[nodiscard]] const TextStyle& style() const { return style_; }
  [[nodiscard]] bool is_for_people() const { return json_ == nullptr; }

  virtual void heading(std::string_view /*title*/) {}
  // The end is kept, and the start is shortened to make room for it.
  virtual void line_with_end(std::string_view /*start*/, std::string_view /*end*/) {}
  void line(std::string_view text) { line_with_end(text, ""); }
  virtual void paragraph(std::string_view /*text*/) {}
  // A paragraph under a table.
  virtual void note(std::string_view /*text*/) {}
  // A note about the command line.
  virtual void hint(std::string_view /*text*/) {}
  // One of a numbered list, which refers to a section.
  virtual void item(size_t /*number*/, std::string_view /*text*/, std::string_view /*section*/,
                    const Lead& /*lead*/) {}
  virtual void table(const Table& /*table*/) {}
  virtual void findings(std::span<const Finding> findings);

  // How many of so many rows the style allows, and the note about the others.
  [[nodiscard]] size_t room_for(size_t rows) const { return style_.rows.room_for(rows); }
  virtual void note_left_out(size_t /*rows*/) {}

  Page& field(std::string_view key, const auto& value) {
    Fields(json_).field(key, value);
    return *this;
  }
  // For scripts, what write() puts on the page is an object.
  void object(std::string_view key, auto&& write) {
    is_for_people() ? write() : json_->key(key).object(write);
  }
  void texts(std::string_view key, std::span<const std::string> all);

  // A list of objects for scripts. People get what write(row) puts on the page for each.
  void each(std::string_view key, const auto& rows, auto&& write) {
    if (!is_for_people()) return json_->rows(key, rows, write);
    for (const auto& row : std::span(rows).first(room_for(rows.size()))) write(row);
    note_left_out(rows.size());
  }

  // A list of objects for scripts, and for people a table, unless it is empty. describe(fields,
  // row) gives one row. An empty key or title keeps the list from those readers.
  void list(std::string_view key, std::string_view title, const auto& rows, auto&& describe) {
    if ((is_for_people() ? title : key).empty()) return;
    std::vector<Fields> shown;
    const auto add = [&](const auto& row) { describe(shown.emplace_back(json_), row); };
    if (!is_for_people()) return json_->rows(key, rows, add);
    std::for_each_n(rows.begin(), room_for(rows.size()), add);
    if (shown.empty()) return;
    heading(title);
    table_of(shown, rows.size());
  }

  // A row of a table for people, and an object under that key for scripts.
  void keyed_row(std::vector<Fields>& rows, std::string_view key, auto&& describe) {
    object(key, [&] { describe(rows.emplace_back(json_)); });
  }
  // `all` counts the rows that were left out, too.
  void table_of(std::span<const Fields> rows, size_t all = 0);

  // People are spared the rows for which is_dull(row), which scripts get all the same.
  template <class Row>
  [[nodiscard]] std::vector<Row> without(std::vector<Row> rows, auto&& is_dull) const {
    if (is_for_people()) std::erase_if(rows, is_dull);
    return rows;
  }

 protected:
  explicit Page(TextStyle style) : style_(style) {}

 private:
  TextStyle style_;
  Json* json_ = nullptr;
};

// Empty if the whole is zero.
std::string percent(Nanos part, Nanos whole);

// A JSON object for scripts, with what write() puts on the page.
std::string script_page(const std::function<void(Page& page)>& write);

}  // namespace skein::render
