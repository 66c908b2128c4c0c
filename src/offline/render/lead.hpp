// Where a row or a sentence of a report leads on the timeline. Only the viewer follows it.
#pragma once

#include <string>
#include <vector>

#include "model/time_range.hpp"

namespace skein::render {

struct Lead {
  TimeRange time;
  std::string name;                   // leads to the longest event that has it
  std::vector<std::string> requests;  // as --request takes them
  double amount = 0;                  // for a bar beside the row
};

inline Lead lead_to(Nanos start, Nanos duration, double amount = 0) {
  return {.time = {start, start + duration}, .amount = amount};
}

inline Lead lead_to(std::string name, double amount = 0) {
  return {.name = std::move(name), .amount = amount};
}

inline std::string request_key(int64_t pid, uint64_t number) {
  return std::to_string(pid) + ":" + std::to_string(number);
}

}  // namespace skein::render
