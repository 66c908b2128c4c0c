#include "formats/csv/table.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "model/values.hpp"

namespace skein::csv {
namespace {

using enum Column;

constexpr std::array<std::string_view, static_cast<size_t>(count)> column_names = {
    "event",     "id",        "process",  "thread",  "device", "queue",      "kind",
    "name",      "category",  "start_ns", "time_ns", "dur_ns", "self_ns",    "depth",
    "parent_id", "launch_id", "batch_id", "from_id", "to_id",  "unfinished", "bytes",
    "address",   "value",     "events",   "args",    "rank",   "process_key"};

struct Choice {
  std::string_view name;
  std::string_view event;
  std::vector<Column> columns;
};

// A column has the name and the meaning that it has in SQL.
const std::vector<Choice> choices = {
    {"events", "", {event,     id,       process,  thread, device,     queue, kind,
                    name,      category, start_ns, dur_ns, self_ns,    depth, parent_id,
                    launch_id, batch_id, from_id,  to_id,  unfinished, bytes, address,
                    value,     events,   args,     rank,   process_key}},
    {"zones",
     "zone",
     {id, process, thread, name, category, start_ns, dur_ns, self_ns, depth, parent_id, unfinished,
      args, rank, process_key}},
    {"async_zones",
     "async_zone",
     {id, process, thread, name, category, start_ns, dur_ns, unfinished, args, rank, process_key}},
    {"gpu_ops",
     "gpu_op",
     {id, process, device, queue, kind, name, start_ns, dur_ns, bytes, launch_id, batch_id, args,
      rank, process_key}},
    {"gpu_ranges",
     "gpu_range",
     {id, process, device, queue, kind, name, start_ns, dur_ns, launch_id, unfinished, args, rank,
      process_key}},
    {"marks",
     "mark",
     {id, process, thread, kind, name, category, time_ns, args, rank, process_key}},
    {"counters", "counter", {process, name, time_ns, value, rank, process_key}},
    {"allocator_calls",
     "allocator_call",
     {process, thread, kind, name, start_ns, dur_ns, address, bytes, args, rank, process_key}},
    {"links", "link", {from_id, to_id}},
    {"gaps", "gap", {process, thread, kind, start_ns, dur_ns, events, rank, process_key}},
};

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

Table::Table(std::string_view table_name) {
  std::string names;
  for (const Choice& table : choices) {
    names.append(names.empty() ? "" : ", ").append(table.name);
    if (table.name != table_name) continue;
    event_ = table.event;
    columns_ = table.columns;
    return;
  }
  throw Error("there is no table " + in_quotes(table_name), "--table takes " + names);
}

void Table::append_header(std::string& out) const {
  for (const Column column : columns_) out.append(column_names[static_cast<size_t>(column)]) += ',';
  out.back() = '\n';
}

void Table::append(std::string& out, const Row& row) const {
  for (const Column column : columns_) {
    if (const std::optional<Value>& cell = row[column == time_ns ? start_ns : column]) {
      const auto* text = std::get_if<std::string_view>(&*cell);
      if (text != nullptr && column != event && column != kind) {
        append_text(out, *text);
      } else {
        out += as_text(*cell);
      }
    }
    out += ',';
  }
  out.back() = '\n';
}

bool begins_with_header(std::string_view text) {
  return std::ranges::any_of(choices, [&](const Choice& table) {
    std::string header;
    Table(table.name).append_header(header);
    return text.starts_with(header);
  });
}

std::vector<std::string_view> table_names() {
  std::vector<std::string_view> names(choices.size());
  std::ranges::transform(choices, names.begin(), &Choice::name);
  return names;
}

}  // namespace skein::csv
