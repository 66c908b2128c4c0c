// Reads the zones that `tracy-csvexport -u` lists of a capture.
#include <fmt/core.h>

#include "base/numbers.hpp"
#include "formats/csv_table.hpp"
#include "formats/format.hpp"
#include "formats/import/import.hpp"

namespace skein::tracy_csv {
namespace {

using Cells = std::span<const std::string>;

std::string joined(Cells cells) {
  std::string text;
  for (const std::string& cell : cells) text.append(&cell == cells.data() ? "" : ", ").append(cell);
  return text;
}

// None for "1.000", which may be a thousand.
std::optional<int64_t> whole_number_in(std::string_view cell) {
  const size_t point = cell.find('.');
  const bool is_doubtful = point != std::string_view::npos && cell.size() - point == 4;
  return is_doubtful ? std::nullopt : parse_decimal(cell, 0);
}

// Nothing is quoted, so a comma in a name or in a text makes more cells. The file and the three
// numbers after it show how many belong to the name.
size_t surplus_of_name(const CsvTable& table) {
  const Cells cells = table.cells();
  if (table.columns()[0] != "name") return 0;
  const auto is_number = [](const std::string& cell) {
    return parse_number<int64_t>(cell).has_value();
  };
  for (size_t surplus = 0; surplus + std::max<size_t>(table.columns().size(), 5) <= cells.size();
       ++surplus) {
    if (std::ranges::all_of(cells.subspan(surplus + 2, 3), is_number)) return surplus;
  }
  return 0;
}

// False if the row is no zone. Older versions name no thread.
bool add_zone(const CsvTable& table, Import& import) {
  const Cells cells = table.cells();
  const size_t surplus = surplus_of_name(table);
  const auto cell = [&](std::string_view column) {
    const auto place = std::ranges::find(table.columns(), column);
    const size_t index = place - table.columns().begin() + surplus;
    return place != table.columns().end() && index < cells.size() ? std::string_view(cells[index])
                                                                  : "";
  };
  const auto number = [&](std::string_view column) { return whole_number_in(cell(column)); };
  const auto [start, duration] = std::pair(number("ns_since_start"), number("exec_time_ns"));
  if (!start || !duration || cell("src_file").empty()) return false;

  const std::string name =
      surplus > 0 ? joined(cells.first(surplus + 1)) : std::string(cell("name"));
  const size_t last = std::min(table.columns().size() - 1 + surplus, cells.size());
  const std::string text =
      table.columns().back() == "value" ? joined(cells.subspan(last)) : std::string(cell("value"));
  const Arg value = {"text", std::string_view(text)};
  const int64_t tid = number("thread").value_or(0);
  import.catalog.threads.state({mix(1, tid), 1, tid});
  import.add_zone({import.new_id(),
                   mix(1, tid),
                   {.name = name,
                    .file = cell("src_file"),
                    .line = static_cast<uint32_t>(number("src_line").value_or(0))},
                   *start,
                   *duration,
                   false,
                   Args(&value, text.empty() ? 0 : 1)},
                  0);
  return true;
}

std::optional<CsvHeader> header_of(const Input& input) {
  return find_header(input.head, "src_line") ? find_header(input.head, "exec_time_ns")
                                             : std::nullopt;
}

bool recognises(const Input& input) {
  return header_of(input).has_value();
}

std::unique_ptr<Feed> open_feed(const Input& input) {
  auto import = std::make_unique<Import>();
  import->trust_edges();
  import->catalog.processes[1].name = "Tracy capture";
  uint64_t rows = 0;
  uint64_t skipped = 0;
  uint64_t first_skipped = 0;
  for (CsvTable table(input.file, header_of(input).value_or(CsvHeader())); table.next();) {
    if (++rows % 4096 == 0) input.progress(table.done());
    if (!add_zone(table, *import) && skipped++ == 0) first_skipped = table.line();
  }
  import->findings.add(
      "skipped_events", skipped,
      fmt::format("Rows are no zones with a file, a start and a duration, and were "
                  "left out, the first being line {}.",
                  first_skipped));
  return import;
}

}  // namespace

std::vector<Format> formats() {
  return {
      {.name = "tracy-csv", .read_as = "Tracy's CSV", .recognises = recognises, .open = open_feed}};
}

}  // namespace skein::tracy_csv
