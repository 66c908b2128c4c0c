#include "formats/trace_notes.hpp"

#include <fmt/core.h>

#include "base/numbers.hpp"

namespace skein {
namespace {

// Reads "COUNT KIND: DETAIL".
void read_finding(std::string_view text, Findings& findings) {
  const size_t space = text.find(' ');
  const size_t colon = text.find(": ");
  if (colon == std::string_view::npos || space > colon) return;
  findings.add(text.substr(space + 1, colon - space - 1),
               parse_number<uint64_t>(text.substr(0, space)).value_or(0), text.substr(colon + 2));
}

}  // namespace

std::vector<std::pair<std::string, std::string>> trace_notes(const TraceInfo& info,
                                                             const Findings& findings) {
  std::vector<std::pair<std::string, std::string>> notes = {
      {"host", info.host},
      {"command", info.command},
      {"start_ns", std::to_string(info.start)},
      {"end_ns", std::to_string(info.end)},
      {"unix_offset_ns", std::to_string(info.unix_offset)}};
  size_t number = 0;
  for (const Finding& finding : findings.all()) {
    // A reader finds the derived ones anew, and must not count them twice.
    notes.emplace_back(
        fmt::format("{}.{}", finding.derived ? "derived_finding" : "finding", ++number),
        fmt::format("{} {}: {}", finding.count, finding.kind, finding.detail));
  }
  return notes;
}

bool read_trace_note(std::string_view name, std::string_view text, TraceInfo& info,
                     Findings& findings) {
  const auto read_time = [&](Nanos& time) {
    const Nanos given = parse_number<Nanos>(text).value_or(0);
    if (is_valid_span(given, 0)) time = given;
  };
  if (name == "host") {
    info.host = text;
  } else if (name == "command") {
    info.command = text;
  } else if (name == "start_ns") {
    read_time(info.start);
  } else if (name == "end_ns") {
    read_time(info.end);
  } else if (name == "unix_offset_ns") {
    read_time(info.unix_offset);
  } else if (name.starts_with("finding.")) {
    read_finding(text, findings);
  } else {
    return name.starts_with("derived_finding.");
  }
  return true;
}

}  // namespace skein
