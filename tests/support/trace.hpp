// A whole small trace in memory, as the timeline delivers it, for tests to query.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/stream.hpp"
#include "support/process.hpp"
#include "timeline/timeline.hpp"

namespace skein::test {

struct ZoneRow : Zone {
  Key thread = 0;
  Site where;
  Args arguments;
};

struct Trace {
  Catalog catalog;
  std::vector<ZoneRow> zones;  // each once, by start
  Parcel events;               // all other events, and every text
  // Apart, since they are not the program's: those of processes, and of live bytes.
  std::vector<CounterSample> measured_counters;
  std::vector<Finding> findings;

  [[nodiscard]] std::vector<ZoneRow> zones_named(std::string_view name) const;
  // The sum of the counts of the findings of that kind.
  [[nodiscard]] uint64_t count_of(std::string_view finding_kind) const;
  // "kind: detail" for each finding, which reads well in a failed expectation.
  [[nodiscard]] std::vector<std::string> finding_lines() const;
};

Trace load_trace(const std::string& path, const timeline::Selection& selection = {});
Trace load_trace(std::span<const std::unique_ptr<Feed>> feeds,
                 const timeline::Selection& selection = {});

// Merged.
Trace load_traces(const Words& paths);

struct Recording {
  Outcome outcome;
  Trace trace;
};

// Runs `skein record OPTIONS -- COMMAND` in a scratch folder and loads the trace.
Recording record(const Words& command, const Words& options = {});

// The arguments as "key=value key=value".
std::string describe(Args args);

}  // namespace skein::test
