// Where a row or a sentence of a report leads on the timeline. Only the viewer follows it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/event_kind.hpp"
#include "model/time_range.hpp"

namespace skein::render {

// With a name, it leads to the longest event that has it, within any time that is given. With only
// a time, it leads to the event that fills that, or else to the time itself.
struct Lead {
  using Kind = EventKind;

  TimeRange time;
  std::string name;
  std::vector<std::string> requests;  // as --request takes them
  double amount = 0;                  // for a bar beside the row
  std::optional<Kind> kind;
  int64_t pid = 0;  // of the event's owner, if that is known
  // In place of all that: the viewer's own lane and ordinal of the event.
  std::optional<std::pair<uint64_t, uint64_t>> event;

  [[nodiscard]] Lead of(Kind its_kind, int64_t its_pid = 0) && {
    kind = its_kind;
    pid = its_pid;
    return std::move(*this);
  }
  [[nodiscard]] Lead within(Nanos start, Nanos duration) && {
    time = {start, start + duration};
    return std::move(*this);
  }
};

inline Lead lead_to(Nanos start, Nanos duration, double amount = 0) {
  return Lead{.amount = amount}.within(start, duration);
}

inline Lead lead_to(Lead::Kind kind, std::string name, double amount = 0) {
  return {.name = std::move(name), .amount = amount, .kind = kind};
}

inline std::string request_key(int64_t pid, uint64_t number) {
  return std::to_string(pid) + ":" + std::to_string(number);
}

}  // namespace skein::render
