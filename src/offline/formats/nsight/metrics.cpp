// The GPUs' sampled metrics, as counters.
#include <fmt/core.h>

#include "formats/nsight/reading.hpp"

namespace skein::nsight {
namespace {

// The lowest byte of a type's id is the number of its GPU.
std::string counter_name(int64_t type, std::string_view metric) {
  return fmt::format("GPU {}: {}", type & 0xff, metric);
}

// Metrics belong to no process, and a counter must.
void add_counter(Reading& reading, std::string_view name, Nanos time, std::optional<Value> value) {
  if (value)
    reading.import.add(CounterSample{0, name, time, *value, reading.entities.process(null)});
}

// Older exports have only these, with each moment's metrics as JSON.
void read_generic_events(Reading& reading) {
  Tables& tables = reading.tables;
  const std::string types = "GENERIC_EVENT_TYPES";
  const std::string sources = "GENERIC_EVENT_SOURCES";
  if (!tables.has_column(types, "sourceId") || !tables.has_column(sources, "data") ||
      !tables.has_column("GENERIC_EVENTS", "data"))
    return;
  const std::string is_metric = fmt::format(
      "typeId IN (SELECT typeId FROM {} JOIN {} s USING (sourceId) WHERE s.data LIKE "
      "'%GPU%Metrics%')",
      types, sources);
  tables.query(
      "SELECT timestamp, typeId, key, value + 0 FROM GENERIC_EVENTS, json_each(CASE WHEN "
      "json_valid(data) THEN data ELSE '{}' END) WHERE " +
          is_metric,
      [&](Row row) {
        add_counter(reading, counter_name(row.integer(1), row.text(2)), row.integer(0),
                    row.number(3));
      });
  uint64_t others = 0;
  tables.read("GENERIC_EVENTS", {"typeId"}, "WHERE NOT " + is_metric,
              [&](Row /*row*/) { ++others; });
  reading.import.findings.add("not_read", others,
                              "Of GENERIC_EVENTS, Skein reads only the GPUs' metrics.");
}

}  // namespace

void read_metrics(Reading& reading) {
  if (!reading.tables.has_rows("GPU_METRICS")) return read_generic_events(reading);
  std::map<std::pair<int64_t, int64_t>, std::string> names;
  reading.tables.read(
      "TARGET_INFO_GPU_METRICS", {"typeId", "metricId", "metricName"}, [&](Row row) {
        names[{row.integer(0), row.integer(1)}] = counter_name(row.integer(0), row.text(2));
      });
  uint64_t nameless = 0;
  reading.tables.read("GPU_METRICS", {"timestamp", "typeId", "metricId", "value"}, [&](Row row) {
    const auto name = names.find({row.integer(1), row.integer(2)});
    if (name == names.end()) return void(++nameless);
    add_counter(reading, name->second, row.integer(0), row.number(3));
  });
  reading.import.findings.add("not_read", nameless, "Rows of GPU_METRICS are of unnamed metrics.");
}

}  // namespace skein::nsight
