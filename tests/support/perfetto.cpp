#include "support/perfetto.hpp"

#include <stdexcept>
#include <utility>

#include "support/scratch.hpp"

namespace skein::test {
namespace {

constexpr const char* faults_query = R"(
  select name from stats where severity != 'info' and value > 0
  union all
  select 'never ends: ' || ifnull(name, '') from slice where dur < 0
  union all
  select 'misnested: ' || ifnull(child.name, '')
  from slice child join slice parent on child.parent_id = parent.id
  where parent.dur >= 0 and child.ts + child.dur > parent.ts + parent.dur)";

std::string tool_path() {
  return in_source("tests/tools/trace-processor");
}

// CSV tables with a header each, and an empty line between them.
std::vector<Rows> parse_tables(std::string_view csv) {
  std::vector<Rows> tables(1);
  std::string row;
  bool quoted = false;
  char previous = '\n';
  for (const char c : csv) {
    if (c == '"') {
      if (!quoted && previous == '"') row += '"';
      quoted = !quoted;
    } else if (quoted || c != '\n') {
      row += !quoted && c == ',' ? '|' : c;
    } else if (previous == '\n') {
      tables.emplace_back();
    } else {
      tables.back().push_back(std::exchange(row, {}));
    }
    previous = c;
  }
  for (Rows& table : tables) {
    if (!table.empty()) table.erase(table.begin());
  }
  return tables;
}

}  // namespace

PerfettoVerdict ask_perfetto(const std::string& trace_path, const Words& queries) {
  const Outcome outcome = run(Words{tool_path(), trace_path} + queries + Words{faults_query});
  std::vector<Rows> tables = parse_tables(outcome.out);
  if (outcome.status != 0 || tables.size() != queries.size() + 1) {
    throw std::runtime_error("Perfetto gave no answer: " + outcome.err);
  }
  Rows faults = std::move(tables.back());
  tables.pop_back();
  return {std::move(faults), std::move(tables)};
}

bool have_perfetto() {
  return on_path("node") && run({tool_path(), "--version"}).status == 0;
}

}  // namespace skein::test
