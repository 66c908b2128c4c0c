#include "formats/nsight/tables.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/arena.hpp"
#include "base/text.hpp"
#include "base/worker.hpp"
#include "model/words.hpp"

namespace skein::nsight {
namespace {

struct Batch {
  static constexpr size_t max_cells = 100'000;
  static constexpr size_t max_bytes = size_t{2} << 20;

  // False after the last row.
  bool fill(sqlite::Statement& rows) {
    cells.clear();
    texts.clear();
    const int width = rows.column_count();
    while (cells.size() < max_cells && texts.bytes_used() < max_bytes) {
      if (!rows.step()) return false;
      for (int column = 0; column < width; ++column) {
        // Made in its place: a copy of a struct that was just written stalls the processor.
        sqlite::Cell& cell = *new (&cells.emplace_back()) sqlite::Cell(rows.cell(column));
        if (cell.size > 0) cell.bytes = texts.copy({cell.bytes, cell.size}).data();
      }
    }
    return true;
  }

  std::vector<sqlite::Cell> cells;
  Arena texts;
};

std::string expression_for(std::string_view choices, const std::vector<std::string>& present) {
  std::string list;
  size_t count = 0;
  while (!choices.empty()) {
    const std::string_view name = choices.substr(0, choices.find('|'));
    choices.remove_prefix(std::min(name.size() + 1, choices.size()));
    if (std::ranges::count(present, name) == 0) continue;
    list.append(count++ > 0 ? ", " : "").append(sqlite::quoted_name(name));
  }
  if (count == 0) return "NULL";
  return count == 1 ? list : "coalesce(" + list + ")";
}

bool holds_environment_or_output(std::string_view table) {
  return table == "TARGET_INFO_SYSTEM_ENV" || table == "META_DATA_CAPTURE" ||
         table == "ProcessStreams" || table == "ANALYSIS_FILE";
}

// These have no events.
bool only_describes(std::string_view table) {
  return has_any(table, {"ENUM_", "TARGET_INFO", "META_DATA", "ANALYSIS_DETAILS",
                         "UnwindMethodType", "sqlite_"});
}

}  // namespace

Tables::Tables(const Input& input) : file_(input), input_(input) {
  for (const std::string& table : file_.tables()) {
    if (const uint64_t rows = file_.rows_in(table); rows > 0) all_rows_ += sizes_[table] = rows;
  }
}

bool Tables::has_column(const std::string& table, std::string_view column) const {
  return has_rows(table) &&
         std::ranges::count(file_.columns_of(sqlite::quoted_name(table)), column) > 0;
}

void Tables::read(const std::string& table, Columns columns, std::string_view clauses,
                  const Visitor& visit) {
  if (!has_rows(table)) return;
  read_.insert(table);
  const std::vector<std::string> present = file_.columns_of(sqlite::quoted_name(table));
  std::string list;
  for (const std::string_view column : columns) {
    list += fmt::format("{}{} AS {}", list.empty() ? "" : ", ", expression_for(column, present),
                        sqlite::quoted_name(column));
  }
  query(fmt::format("SELECT {} FROM {} {}", list, sqlite::quoted_name(table), clauses), visit);
}

void Tables::query(const std::string& sql, const Visitor& visit) {
  sqlite::Statement rows = file_.query(sql);
  const size_t width = rows.column_count();
  Batch current;
  Batch next;
  const auto visit_current = [&] {
    for (size_t at = 0; at < current.cells.size(); at += width) visit(Row(&current.cells[at]));
    rows_done_ = std::min(rows_done_ + current.cells.size() / width, all_rows_);
    input_.progress(static_cast<double>(rows_done_) / static_cast<double>(all_rows_));
  };
  bool has_more = current.fill(rows);
  for (Worker fetcher; has_more; std::swap(current, next))
    fetcher.share([&] { has_more = next.fill(rows); }, visit_current);
  visit_current();
}

void Tables::count_unread(Findings& findings) const {
  for (const auto& [table, rows] : sizes_) {
    if (holds_environment_or_output(table)) {
      findings.add("environment_removed", 1,
                   "Tables hold the environment and the program's output, which may have secrets, "
                   "and were left out.");
    } else if (read_.contains(table) || only_describes(table)) {
      continue;
    } else if (table.ends_with("_WORKLOAD")) {
      findings.add("skipped_rows", rows,
                   fmt::format("The GPU work in {} is not in the figures.", printable(table)));
    } else {
      findings.add("not_read", rows,
                   fmt::format("Skein does not read the rows of {}.", printable(table)));
    }
  }
}

}  // namespace skein::nsight
