#include "formats/rocpd/table_set.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "formats/rocpd/arguments.hpp"
#include "formats/rocpd/schema.hpp"

namespace skein::rocpd {
namespace {

constexpr auto tables_of_version_4 =
    std::to_array<std::string_view>({"timestamp", "info_category", "line_info", "call_stack",
                                     "info_pc", "info_source_code", "info_address_range"});

std::string value_in(const std::string& table, std::string_view wanted, std::string_view id) {
  return fmt::format("(SELECT {} FROM {} WHERE id = own.{})", wanted, table, id);
}

}  // namespace

TableSet::TableSet(const Opened& file, std::string suffix)
    : file_(file), suffix_(std::move(suffix)), is_normalised_(has("timestamp")) {}

std::string TableSet::name_of(std::string_view table) const {
  return fmt::format("rocpd_{}{}", table, suffix_);
}

std::string TableSet::quoted(std::string_view table) const {
  return quoted_name(name_of(table));
}

bool TableSet::has(std::string_view table, std::string_view column) const {
  return has(table) && std::ranges::count(file_.columns_of(quoted(table)), column) != 0;
}

// What to select for a column of the row `own`; "" leaves it out.
std::string TableSet::in_older_form(std::string_view table, const std::string& column) const {
  const std::string text = value_in(quoted("string"), "string", quoted_name(column));
  if (column == "category_id") {
    return (is_normalised_ ? value_in(quoted("info_category"), "name", column) : text) + " AS " +
           column;
  }
  if (column == "name_id" || column == "region_name_id") {
    if (table == "memory_allocate") return "";
    if (table == "sample" || table == "hip_event") return text + " AS " + quoted_name(key::name);
    return text + " AS " + (table == "track" ? "name" : column);
  }
  if (is_normalised_ && (column == "start_id" || column == "end_id" || column == "timestamp_id")) {
    return value_in(quoted("timestamp"), "value", column) + " AS " +
           quoted_name(column.substr(0, column.size() - 3));
  }
  if (!is_normalised_ || column != "track_id" || table == "sample")
    return "own." + quoted_name(column);

  std::vector<std::string> parts = {"nid", "pid", "tid"};
  if (table != "region") parts.insert(parts.end(), {"queue_id", "stream_id"});
  if (table != "region" && table != "memory_copy") parts.emplace_back("agent_id");
  for (std::string& part : parts) part = value_in(quoted("track"), part, column) + " AS " + part;
  return fmt::to_string(fmt::join(parts, ", "));
}

std::string TableSet::select(std::string_view table, std::string_view more) const {
  std::vector<std::string> columns;
  for (const std::string& column : file_.columns_of(quoted(table))) {
    if (std::string form = in_older_form(table, column); !form.empty()) columns.push_back(form);
  }
  return fmt::format("SELECT {}{} FROM {} own", fmt::join(columns, ", "), more, quoted(table));
}

// For each event_id, the JSON of version 3: {"KEY": [{"program_counter": {...}}]}.
std::string TableSet::places_in(std::string_view table, std::string_view key,
                                std::string_view order) const {
  if (!has(table) || !has("info_pc")) return "(SELECT NULL AS event_id, NULL AS json)";
  return fmt::format(R"((
    SELECT event_id, json_object('{}', json_group_array(json_object('program_counter',
      json_object('function', function, 'filename', file, 'line_number', line)))) AS json
    FROM (SELECT * FROM {} own JOIN {} pc ON pc.id = own.pc_id ORDER BY event_id, own.{})
    GROUP BY event_id))",
                     key, quoted(table), quoted("info_pc"), order);
}

std::string TableSet::rows_of(Table table) const {
  const std::string_view name = schema_of(table).name;
  if (!has(name)) return "";
  std::string query = select(name);
  if (table == Table::event && is_normalised_) {
    query = select(name,
                   ", coalesce(stacks.json, '{}') AS call_stack"
                   ", coalesce(lines.json, '{}') AS line_info") +
            fmt::format(" LEFT JOIN {} stacks ON stacks.event_id = own.id",
                        places_in("call_stack", "frames", "depth")) +
            fmt::format(" LEFT JOIN {} lines ON lines.event_id = own.id",
                        places_in("line_info", "entries", "id"));
  } else if (table == Table::pmc_event && !sampled_counters().empty()) {
    query += fmt::format(" WHERE sample_id IS NULL OR sample_id NOT IN (SELECT id FROM {})",
                         quoted("sample"));
  } else if (table == Table::sample && !sampled_counters().empty()) {
    query += fmt::format(" WHERE id NOT IN (SELECT sample_id FROM {} WHERE sample_id NOT NULL)",
                         quoted("pmc_event"));
  }
  return "(" + query + ")";
}

std::string TableSet::graph_launches() const {
  if (!has("graph_launch", "event_id")) return "";
  return "(" + select("graph_launch", ", 'HIP graph launch' AS name_id") + ")";
}

// AMD has yet to settle this table. In another form, its rows are counted as unread.
bool TableSet::has_hip_events() const {
  constexpr std::array columns = {"event_id",
                                  "extdata",
                                  "nid",
                                  "pid",
                                  "tid",
                                  "start",
                                  "end",
                                  "name_id",
                                  "queue_id",
                                  "agent_id",
                                  "hip_event_handle",
                                  "source_queue_id"};
  return std::ranges::all_of(columns, [&](const char* column) { return has("hip_event", column); });
}

std::string TableSet::hip_events() const {
  if (!has_hip_events()) return "";
  return fmt::format(R"((
    SELECT id, event_id, extdata, -1 - tid AS track_id, start AS timestamp, "end" - start AS {},
      queue_id AS {}, agent_id AS {}, {}, hip_event_handle, source_queue_id
    FROM ({})))",
                     quoted_name(key::duration), quoted_name(key::queue), quoted_name(key::agent),
                     quoted_name(key::name), select("hip_event"));
}

std::string TableSet::tracks_of_hip_events() const {
  if (!has_hip_events()) return "";
  return fmt::format(
      "(SELECT -1 - tid AS id, nid, pid, tid, 'HIP events' AS name FROM ({}) GROUP BY tid)",
      select("hip_event"));
}

// A counter may have a row for each unit of the hardware.
std::string TableSet::sampled_counters() const {
  if (!has("pmc_event", "sample_id") || !has("sample")) return "";
  return fmt::format(R"((
    SELECT sample.track_id, sample.timestamp, reading.pmc_id, sum(reading.value) AS value
    FROM {} reading JOIN ({}) sample ON sample.id = reading.sample_id
    GROUP BY sample.id, reading.pmc_id))",
                     quoted("pmc_event"), select("sample"));
}

std::vector<std::string> TableSet::known_tables() const {
  std::vector<std::string> names;
  for (size_t i = 0; i < table_count; ++i)
    names.push_back(name_of(schema_of(static_cast<Table>(i)).name));
  for (const std::string_view table : tables_of_version_4) {
    if (is_normalised_) names.push_back(name_of(table));
  }
  if (!graph_launches().empty()) names.push_back(name_of("graph_launch"));
  if (has_hip_events()) names.push_back(name_of("hip_event"));
  return names;
}

uint64_t TableSet::timed_rows() const {
  uint64_t rows = file_.rows_in(name_of("graph_launch")) + file_.rows_in(name_of("hip_event"));
  for (auto i = static_cast<size_t>(Table::region); i < table_count; ++i)
    rows += file_.rows_in(name_of(schema_of(static_cast<Table>(i)).name));
  return rows;
}

}  // namespace skein::rocpd
