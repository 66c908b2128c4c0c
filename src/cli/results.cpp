#include "cli/results.hpp"

#include <cmath>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "render/table.hpp"

namespace skein::cli {
namespace {

using tables::Cell;
using tables::text_of;

constexpr size_t print_size = size_t{64} << 10;

// A page at a time, since a column is as wide as its widest cell.
class TableResult final : public sql::Result {
 public:
  TableResult(Print print, size_t width) : print_(std::move(print)), width_(width) {}

  void begin(std::span<const std::string> names) override {
    columns_.clear();
    rows_.clear();
    for (const std::string& name : names) columns_.push_back({printable(name)});
    is_first_page_ = true;
  }

  void add(std::span<const Cell> row) override {
    constexpr size_t page_rows = 1000;
    std::vector<std::string>& cells = rows_.emplace_back();
    for (size_t i = 0; i < row.size(); ++i) {
      if (std::holds_alternative<std::string_view>(row[i]))
        columns_[i].kind = render::Table::Kind::name;
      cells.push_back(row[i].index() == 0 ? "NULL" : text_of(row[i]));
      if (cells.back().empty()) cells.back() = "''";
    }
    if (rows_.size() == page_rows) end();
  }

  void end() override {
    if (std::exchange(is_first_page_, false) && rows_.empty()) print_("  (no rows)\n");
    if (rows_.empty()) return;
    render::Table table(columns_);
    for (const auto& cells : std::exchange(rows_, {})) table.add_row(cells);
    print_(table.render(width_));
  }

 private:
  Print print_;
  size_t width_;
  std::vector<render::Table::Column> columns_;
  std::vector<std::vector<std::string>> rows_;
  bool is_first_page_ = true;
};

class JsonResult final : public sql::Result {
 public:
  explicit JsonResult(Print print) : print_(std::move(print)) {}

  void begin(std::span<const std::string> names) override {
    keys_.clear();
    for (const std::string& name : names) append_json_string(keys_.emplace_back(), name);
    out_ = "[";
    separator_ = "\n{";
  }

  void add(std::span<const Cell> row) override {
    out_ += std::exchange(separator_, ",\n{");
    for (size_t i = 0; i < row.size(); ++i) {
      out_.append(i == 0 ? "" : ", ").append(keys_[i]).append(": ");
      const auto* real = std::get_if<double>(&row[i]);
      if (const auto* text = std::get_if<std::string_view>(&row[i])) {
        append_json_string(out_, *text);
      } else {
        out_ += row[i].index() == 0 || (real != nullptr && !std::isfinite(*real)) ? "null"
                                                                                  : text_of(row[i]);
      }
    }
    out_ += '}';
    if (out_.size() >= print_size) print_(std::exchange(out_, {}));
  }

  void end() override { print_(out_ + "\n]\n"); }

 private:
  Print print_;
  std::vector<std::string> keys_;
  std::string out_;
  std::string_view separator_;
};

}  // namespace

std::unique_ptr<sql::Result> table_result(Print print, size_t width) {
  return std::make_unique<TableResult>(std::move(print), width);
}

std::unique_ptr<sql::Result> json_result(Print print) {
  return std::make_unique<JsonResult>(std::move(print));
}

}  // namespace skein::cli
