#include "render/table.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "render/fit.hpp"

namespace skein::render {
namespace {

constexpr size_t gutter = 2;
// Figures are given up before a name gets shorter than the first, and nothing cuts it below the
// second.
constexpr size_t readable_name = 20;
constexpr size_t shortest_name = 8;

size_t total_width(const std::vector<size_t>& widths) {
  size_t total = 0;
  for (const size_t width : widths) total += width == 0 ? 0 : gutter + width;
  return total;
}

}  // namespace

void Table::add_row(const std::vector<std::string>& cells, Lead lead,
                    std::vector<std::string> exact) {
  Row& row = rows_.emplace_back(Row{{}, std::move(lead), std::move(exact)});
  for (const std::string& cell : cells) row.cells.push_back(printable(cell));
}

// A column that is left out has the width 0.
std::vector<size_t> Table::fit_columns(size_t width) const {
  std::vector<size_t> natural(columns_.size());
  for (size_t i = 0; i < columns_.size(); ++i) {
    for (const Row& row : rows_) natural[i] = std::max(natural[i], display_width(row.cells[i]));
    if (natural[i] > 0 || i == 0) natural[i] = std::max(natural[i], columns_[i].heading.size());
  }
  const auto with_names_up_to = [&](size_t limit) {
    std::vector<size_t> widths = natural;
    for (size_t i = 0; i < widths.size(); ++i) {
      if (columns_[i].kind == Kind::name) widths[i] = std::min(widths[i], limit);
    }
    return widths;
  };

  while (total_width(with_names_up_to(readable_name)) > width) {
    size_t victim = 0;
    for (size_t i = 0; i < columns_.size(); ++i) {
      if (natural[i] > 0 && columns_[i].expendability > columns_[victim].expendability) victim = i;
    }
    if (columns_[victim].expendability == 0) break;
    natural[victim] = 0;
  }
  size_t limit = std::min(width, std::ranges::max(natural));
  while (limit > shortest_name && total_width(with_names_up_to(limit)) > width) --limit;
  return with_names_up_to(limit);
}

std::string Table::render(size_t width) const {
  const std::vector<size_t> widths = fit_columns(width);
  std::vector<std::string> lines(1 + rows_.size());
  for (size_t i = 0; i < columns_.size(); ++i) {
    if (widths[i] == 0) continue;
    std::vector<std::string> cells;
    cells.reserve(lines.size());
    for (const Row& row : rows_) cells.push_back(row.cells[i]);
    cells = shorten_apart(cells, widths[i]);
    cells.insert(cells.begin(), shorten(columns_[i].heading, widths[i]));
    for (size_t row = 0; row < cells.size(); ++row) {
      const std::string padding(widths[i] - display_width(cells[row]), ' ');
      lines[row].append(gutter, ' ');
      lines[row] += columns_[i].kind == Kind::figure ? padding + cells[row] : cells[row] + padding;
    }
  }
  std::string text;
  for (const std::string& line : lines) {
    text += line.substr(0, line.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

}  // namespace skein::render
