// What a trace leaves open about the lost time, and the command that would record it.
#pragma once

#include <string>
#include <vector>

namespace skein::questions {

struct Report;

struct Unknown {
  std::string_view name;  // a fixed word
  std::string text;
  std::string command;  // empty if no recording would tell more
};

// After the diagnosis.
std::vector<Unknown> unknowns_of(const Report& report);

}  // namespace skein::questions
