// Every kind of finding. --strict, the table `findings` and docs/reference/findings.md all come
// from this list.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace skein {

enum class Severity : uint8_t {
  note,   // it describes the trace, or a known limit that needs no action
  lost,   // something that was meant to be in the trace is missing
  wrong,  // a figure may be false
};

// The texts are plain, and have no full stop.
struct FindingKind {
  std::string_view name;
  Severity severity;
  std::string_view meaning;
  std::string_view remedy;  // may be empty for a note
};

struct FindingTopic {
  std::string_view title;
  std::span<const FindingKind> kinds;
};

std::span<const FindingTopic> finding_topics();
// One that is not listed counts as a loss.
const FindingKind& finding_kind(std::string_view name);
std::string_view name_of(Severity severity);

}  // namespace skein
