// The time of a window by kind and name.
#pragma once

#include "questions/shared/by_name.hpp"
#include "render/lead.hpp"
#include "view/chapters/chapters.hpp"

namespace skein::view {

struct NamedSum {
  uint64_t count = 0;
  Nanos time = 0;
  Nanos self = 0;  // the same as the time, but for zones
  Nanos longest = -1;
  ItemId longest_place;
  bool is_estimate = false;

  [[nodiscard]] render::Lead lead(Nanos amount) const {
    return {.amount = static_cast<double>(amount),
            .event = std::pair(longest_place.lane, longest_place.ordinal)};
  }
};

// Samples and waits are named for the program's own line too, where that is known.
using Sums = std::map<EventKind, questions::ByName<NamedSum>>;
Sums sums_of(const Chapters& chapters, const Lanes& lanes, TimeRange window);

// Of their table.
std::string title_of(std::string_view plain, questions::ByName<NamedSum>& sums);

// The kinds in the order in which their tables are shown, with their titles.
constexpr std::array<std::pair<EventKind, std::string_view>, 12> summed_kinds = {{
    {EventKind::zones, "Zones"},
    {EventKind::operations, "GPU operations"},
    {EventKind::samples, "CPU samples"},
    {EventKind::waits, "Off the CPU"},
    {EventKind::ranges, "GPU ranges"},
    {EventKind::async, "Async zones"},
    {EventKind::requests, "Requests"},
    {EventKind::phases, "Phases"},
    {EventKind::batches, "Batches"},
    {EventKind::frames, "Frames and steps"},
    {EventKind::marks, "Marks"},
    {EventKind::gaps, "Gaps"},
}};

}  // namespace skein::view
