// What is known of a trace as a whole, as names and texts, for formats that have room for such.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "model/findings.hpp"

namespace skein {

std::vector<std::pair<std::string, std::string>> trace_notes(const TraceInfo& info,
                                                             const Findings& findings);

// The reverse, for one note. False if it is not one of these.
bool read_trace_note(std::string_view name, std::string_view text, TraceInfo& info,
                     Findings& findings);

}  // namespace skein
