#include "formats/csv/table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace skein::csv {
namespace {

using Names = std::vector<std::string_view>;

// The table `events` has the rows of these.
const Names event_tables = {"zones", "async_zones", "marks",   "counters", "allocator_calls",
                            "gaps",  "gpu_ranges",  "gpu_ops", "links"};

// These have only some of their columns, and their arguments. Any other has all of its own.
const std::map<std::string_view, Names> chosen_columns = {
    {"events", {"event",     "id",       "process",  "thread", "device",     "queue", "kind",
                "name",      "category", "start_ns", "dur_ns", "self_ns",    "depth", "parent_id",
                "launch_id", "batch_id", "from_id",  "to_id",  "unfinished", "bytes", "address",
                "value",     "events",   "args",     "rank",   "process_key"}},
    {"zones",
     {"id", "process", "thread", "name", "category", "start_ns", "dur_ns", "self_ns", "depth",
      "parent_id", "unfinished", "args", "rank", "process_key"}},
    {"gpu_ops",
     {"id", "process", "device", "queue", "kind", "name", "start_ns", "dur_ns", "bytes",
      "launch_id", "batch_id", "args", "rank", "process_key"}},
};

Names columns_of(const tables::Table& table) {
  Names names;
  for (const tables::Column& column : table.columns) {
    if (column.name == "rank" &&
        std::ranges::count(table.csv_columns, "args", &tables::Column::name) > 0)
      names.emplace_back("args");
    names.push_back(column.name);
  }
  return names;
}

Share::Field field_of(const tables::Table& table, std::string_view name) {
  // The singular of the table's name.
  if (name == "event") return {.otherwise = table.name.substr(0, table.name.size() - 1)};
  const auto own = std::ranges::find(table.csv_columns, name, &tables::Column::name);
  if (own != table.csv_columns.end())
    return {table.columns.size() + (own - table.csv_columns.begin()),
            own->type == tables::Type::text};
  std::optional<size_t> column = table.index_of(name);
  if (!column && name == "start_ns") column = table.index_of("time_ns");
  return {column, name != "kind"};
}

bool is_plain_word(std::string_view text) {
  return std::ranges::all_of(
      text, [](char c) { return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '_'; });
}

// Spreadsheets run a cell that begins like a formula, even in quotes or after white space.
bool could_be_formula(std::string_view text) {
  const size_t first = text.find_first_not_of(" \t\r\n");
  return text.starts_with('\t') || text.starts_with('\r') ||
         (first != std::string_view::npos &&
          std::string_view("=+-@").find(text[first]) != std::string_view::npos);
}

}  // namespace

void append_text(std::string& out, std::string_view text) {
  if (text.empty()) return;
  std::string spare;
  out += could_be_formula(text) ? "\"'" : "\"";
  for (const char c : valid_utf8(text, spare)) out.append(c == '"' ? 2 : 1, c);
  out += '"';
}

void Share::append(std::string& out, const tables::Cells& cells, size_t row) const {
  for (const Field& field : fields) {
    if (field.column) {
      const tables::Cell& cell = cells[*field.column][row];
      const auto* text = std::get_if<std::string_view>(&cell);
      const bool needs_quotes = text != nullptr && (field.is_quoted || !is_plain_word(*text));
      needs_quotes ? append_text(out, *text) : void(out += tables::text_of(cell));
    }
    out.append(field.otherwise) += ',';
  }
  out.back() = '\n';
}

Export::Export(std::string_view name)
    : is_of_events(name == "events" || std::ranges::count(event_tables, name) > 0) {
  const tables::Table* single = tables::find_table(name);
  const auto chosen = chosen_columns.find(name);
  if (single == nullptr && chosen == chosen_columns.end()) {
    throw Error("there is no table " + in_quotes(name),
                fmt::format("--table takes {}", fmt::join(table_names(), ", ")));
  }
  const Names columns = chosen != chosen_columns.end() ? chosen->second : columns_of(*single);
  header = fmt::format("{}\n", fmt::join(columns, ","));
  for (const std::string_view table : single != nullptr ? Names{name} : event_tables) {
    Share& share = shares.emplace_back(Share{tables::find_table(table)});
    for (const std::string_view column : columns) {
      const Share::Field& field = share.fields.emplace_back(field_of(*share.table, column));
      if (field.column) share.columns |= tables::only(*field.column);
    }
  }
}

bool begins_with_header(std::string_view text) {
  return std::ranges::any_of(
      table_names(), [&](std::string_view name) { return text.starts_with(Export(name).header); });
}

std::vector<std::string_view> table_names() {
  Names names = {"events"};
  for (const tables::Table& table : tables::all_tables()) names.push_back(table.name);
  return names;
}

}  // namespace skein::csv
