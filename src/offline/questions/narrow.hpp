// Chooses and orders the rows of a finished report.
#pragma once

#include "questions/report.hpp"

namespace skein::questions {

enum class Figure : uint8_t { total, self, count, mean, p50, p99, max, name };
constexpr std::array<std::string_view, 8> figure_names = {"total", "self", "count", "mean",
                                                          "p50",   "p99",  "max",   "name"};

// Not for `name`.
Nanos figure_of(const TimeRow& row, Figure figure);

// A pattern with * or ? must match the whole name, as in a shell; any other, a part of it,
// or the whole with its numbers folded.
bool matches(const std::string& pattern, const std::string& name);

// In the tables whose rows have names.
void keep_names(Report& report, const std::string& pattern);
// Zones and GPU work; the largest first.
void sort_by(Report& report, Figure figure);

}  // namespace skein::questions
