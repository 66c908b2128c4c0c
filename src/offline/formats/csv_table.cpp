#include "formats/csv_table.hpp"

#include <fmt/core.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "formats/limits.hpp"
#include "model/words.hpp"

namespace skein {
namespace {

// "Start Timestamp" is "start_timestamp".
std::string plain_name(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = is_capital(c) ? static_cast<char>(c - 'A' + 'a') : c;
  std::ranges::replace(lower, ' ', '_');
  return lower;
}

void trim(std::string& cell) {
  cell.erase(cell.find_last_not_of(' ') + 1);
  cell.erase(0, cell.find_first_not_of(' '));
}

}  // namespace

std::optional<CsvHeader> find_header(std::string_view head, std::string_view column) {
  constexpr size_t furthest = 4096;
  const std::string text = plain_name(head.substr(0, furthest));
  const size_t at = text.find(column);
  if (at == std::string::npos) return std::nullopt;
  size_t start = text.find_last_of("\r\n", at) + 1;
  if (text.compare(start, byte_order_mark.size(), byte_order_mark) == 0)
    start += byte_order_mark.size();
  const std::string_view line =
      std::string_view(text).substr(start, text.find_first_of("\r\n", at) - start);
  const size_t separator = line.find_first_of(",;\t|");
  // JSON has such words too.
  if (separator == std::string_view::npos || line.find_first_of(":{[") != std::string_view::npos)
    return std::nullopt;
  return CsvHeader{start, line[separator]};
}

CsvTable::CsvTable(const File& file, CsvHeader header)
    : file_(file), window_(file), separator_(header.separator), offset_(header.offset) {
  next_line_ += std::ranges::count(window_.bytes_at(0, header.offset), '\n');
  read_row();
  header_ = cells_;
  for (const std::string& name : header_) columns_.push_back(plain_name(name));
}

bool CsvTable::has(std::string_view column) const {
  return std::ranges::count(columns_, column) > 0;
}

std::string_view CsvTable::operator[](std::string_view column) const {
  const size_t index = std::ranges::find(columns_, column) - columns_.begin();
  return index < std::min(columns_.size(), cells_.size()) ? std::string_view(cells_[index]) : "";
}

bool CsvTable::next() {
  while (read_row()) {
    if (cells_ != header_ && !std::ranges::all_of(cells_, &std::string::empty)) return true;
  }
  return false;
}

int CsvTable::peek() {
  constexpr size_t piece = size_t{64} << 10;
  if (rest_.empty()) rest_ = window_.bytes_at(offset_, piece);
  return rest_.empty() ? -1 : static_cast<uint8_t>(rest_[0]);
}

int CsvTable::take() {
  const int next = peek();
  if (next < 0) return next;
  rest_.remove_prefix(1);
  ++offset_;
  if (next == '\n' || (next == '\r' && peek() != '\n')) ++next_line_;
  if (offset_ - row_start_ > limits::item_size) {
    throw Error(fmt::format("line {} of {} is over 32 MiB long", line_, in_quotes(file_.path())),
                "check that its quotes are closed");
  }
  return next;
}

// rocprofv3 does not double the quotes inside a name, so only one at the end of the cell closes it.
void CsvTable::read_quoted(std::string& cell) {
  for (int next = take(); next >= 0; next = take()) {
    if (next == '"') {
      const int after = peek();
      if (after < 0 || after == separator_ || after == '\n' || after == '\r') return;
      if (after == '"') take();
    }
    cell += static_cast<char>(next);
  }
}

bool CsvTable::read_row() {
  constexpr size_t most_cells = 1000;
  row_start_ = offset_;
  line_ = next_line_;
  if (peek() < 0) return false;
  cells_.assign(1, "");
  for (int next = take(); next >= 0 && next != '\n' && next != '\r'; next = take()) {
    if (next == separator_ && cells_.size() < most_cells) {
      cells_.emplace_back();
    } else if (next == '"' && cells_.back().empty()) {
      read_quoted(cells_.back());
    } else if (next != ' ' || !cells_.back().empty()) {
      cells_.back() += static_cast<char>(next);
    }
  }
  std::ranges::for_each(cells_, trim);
  return true;
}

}  // namespace skein
