#include "model/findings.hpp"

#include <algorithm>
#include <array>

namespace skein {
namespace {

// Past this many, a known kind counts under its first detail: memory must not grow with events.
constexpr size_t max_distinct = 200;

}  // namespace

bool is_benign(std::string_view kind) {
  constexpr auto benign = std::to_array<std::string_view>({"not_exported",
                                                           "began_before_trace",
                                                           "duplicate_input",
                                                           "ended_after_trace",
                                                           "flow_not_bound",
                                                           "misnested",
                                                           "not_read",
                                                           "range_split",
                                                           "rounded_times",
                                                           "secrets_masked",
                                                           "no_symbols",
                                                           "aligned_by_collectives",
                                                           "unaligned",
                                                           "unmatched_collectives",
                                                           "unnamed_frames",
                                                           "memory_incomplete",
                                                           "no_gpu_work",
                                                           "ambiguous_batch",
                                                           "unfinished_requests",
                                                           "no_wall_clock",
                                                           "outside_trace_period",
                                                           "gpu_label_unbalanced",
                                                           "skipped_arguments",
                                                           "environment_removed",
                                                           "no_timestamps",
                                                           "skipped_text",
                                                           "sums_as_marks",
                                                           "nothing_to_draw",
                                                           "not_drawn",
                                                           "arrow_not_drawn",
                                                           "counter_not_plotted",
                                                           "aligned_by_wall_clock",
                                                           "launch_not_recorded",
                                                           "paused",
                                                           "recovered",
                                                           "snapshot",
                                                           "stalled",
                                                           "stretch_shortened",
                                                           "unfinished_async_zones",
                                                           "unfinished_zones"});
  return std::find(benign.begin(), benign.end(), kind) != benign.end();
}

void Findings::add(std::string_view kind, uint64_t count, std::string_view detail, bool derived) {
  if (count == 0) return;
  Finding* same_kind = nullptr;
  for (Finding& known : all_) {
    if (known.kind != kind || known.derived != derived) continue;
    if (known.detail == detail) {
      known.count += count;
      return;
    }
    if (same_kind == nullptr) same_kind = &known;
  }
  if (same_kind != nullptr && all_.size() >= max_distinct) {
    same_kind->count += count;
  } else {
    all_.push_back({std::string(kind), count, std::string(detail), derived});
  }
}

}  // namespace skein
