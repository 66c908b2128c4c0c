#include "capture/rocprofiler_v2/markers.hpp"
#include <utility>

namespace skein::plugin {

AsyncZone Markers::closed(const Open& range, Nanos end, bool unfinished) {
  return {range.id,
          range.thread,
          {range.name, "roctx"},
          range.start,
          std::max<Nanos>(end - range.start, 0),
          unfinished};
}

void Markers::add(const TracerRecord& record, Key thread) {
  const auto time = static_cast<Nanos>(record.start);
  const char* text = record.name != nullptr ? record.name : "";
  // To a file with "json" in its name, the host sends the text elsewhere and a range's id in place
  // of the operation.
  const bool is_garbled = record.name == nullptr && record.api_data != nullptr;
  if (is_garbled) {
    const char* elsewhere = *static_cast<const char* const*>(record.api_data);
    text = elsewhere != nullptr ? elsewhere : "";
    intake_.findings.add("unpaired_markers", 1,
                         "ROCTx calls came without their kind, and became marks; give the plugin's "
                         "file a name without \"json\".");
  }
  const auto note_unmatched = [&] {
    intake_.findings.add("unmatched_end", 1, "A ROCTx range ended that was not open.");
  };
  switch (is_garbled ? mark : record.operation) {
    case range_push:
      return pushed_[thread].push_back({intake_.new_id(), thread, time, text});
    case range_pop: {
      std::vector<Open>& stack = pushed_[thread];
      if (stack.empty()) return note_unmatched();
      intake_.add_zone(closed(stack.back(), time, false), 0);
      return stack.pop_back();
    }
    case range_start:
      started_[record.external_id] = {intake_.new_id(), thread, time, text};
      return;
    case range_stop: {
      const auto range = started_.extract(record.external_id);
      return range ? intake_.add_async(closed(range.mapped(), time, false)) : note_unmatched();
    }
    default:
      return intake_.add(Mark{intake_.new_id(), thread, MarkKind::mark, {text, "roctx"}, time});
  }
}

void Markers::finish(Nanos end) {
  for (const auto& [thread, stack] : std::exchange(pushed_, {})) {
    for (const Open& range : stack) intake_.add_zone(closed(range, end, true), 0);
  }
  for (const auto& [id, range] : std::exchange(started_, {})) {
    intake_.add_async(closed(range, end, true));
  }
}

}  // namespace skein::plugin
