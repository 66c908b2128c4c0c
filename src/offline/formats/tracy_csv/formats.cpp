// Reads the zones that `tracy-csvexport -u` lists of a capture.
#include <fmt/core.h>

#include "base/numbers.hpp"
#include "formats/csv_table.hpp"
#include "formats/format.hpp"
#include "formats/import/import.hpp"

namespace skein::tracy_csv {
namespace {

using Cells = std::span<const std::string>;

// Nothing is quoted, so a comma in a name makes more cells. The three numbers show where it ends:
// src_line, ns_since_start and exec_time_ns. Returns the place of the first, or the end.
size_t find_numbers(Cells cells) {
  const auto is_number = [](const std::string& cell) {
    return parse_number<int64_t>(cell).has_value();
  };
  size_t place = 2;
  while (place + 3 <= cells.size() && !std::ranges::all_of(cells.subspan(place, 3), is_number))
    ++place;
  return place + 3 <= cells.size() ? place : cells.size();
}

std::string joined(Cells cells) {
  std::string text;
  for (const std::string& cell : cells) text.append(&cell == cells.data() ? "" : ", ").append(cell);
  return text;
}

// False if the row is no zone. Older versions name no thread.
bool add_zone(Cells cells, Import& import) {
  const size_t numbers = find_numbers(cells);
  if (numbers == cells.size()) return false;
  const auto number = [&](size_t offset) {
    return numbers + offset < cells.size()
               ? parse_number<int64_t>(cells[numbers + offset]).value_or(0)
               : 0;
  };
  const std::string name = joined(cells.first(numbers - 1));
  const std::string text = joined(cells.subspan(std::min(numbers + 4, cells.size())));
  const Arg value = {"text", std::string_view(text)};
  const Key thread = mix(1, number(3));
  import.catalog.threads.state({thread, 1, number(3)});
  import.add_zone(
      {import.new_id(),
       thread,
       {.name = name, .file = cells[numbers - 1], .line = static_cast<uint32_t>(number(0))},
       number(1),
       number(2),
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
    Cells cells = table.cells();
    while (cells.back().empty()) cells = cells.first(cells.size() - 1);
    if (!add_zone(cells, *import) && skipped++ == 0) first_skipped = table.line();
  }
  import->findings.add(
      "skipped_events", skipped,
      fmt::format("Rows are no zones with a line, a start and a duration, and were "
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
