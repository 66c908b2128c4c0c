#include "formats/otlp/sorter.hpp"

#include <utility>

namespace skein::otlp {

bool TraceSorter::add(const Span& span, uint64_t origin, std::string_view service,
                      bool may_start_at_zero) {
  constexpr size_t longest_service = 256;
  if (has(span, key::phase)) return false;
  const bool has_times =
      span.start <= span.end && span.end < time_limit && (span.start != 0 || may_start_at_zero);
  if (!has_times || span.id == 0) {
    findings_.add("skipped_events", 1,
                  "Spans lack an id, or times that can be used, and were left out.");
    return false;
  }
  row_.clear();
  row_.number(origin);
  row_.text(service.substr(0, longest_service));
  row_.event(span);
  row_.number(span.links.size());
  for (const SpanLink& link : span.links) row_.event(link);
  for (const SpanEvent& event : span.events) row_.event(event);
  sort_.add({static_cast<int64_t>(span.trace_high), static_cast<int64_t>(span.trace_low)},
            row_.bytes());
  return true;
}

void TraceSorter::finish(ToModel to_model, const ThreadOf& place) {
  constexpr size_t largest_trace = size_t{16} << 20;
  Arena arena;
  std::vector<PlacedSpan> trace;
  SortKey current;
  sort_.read([&](SortKey trace_id, std::string_view record) {
    const bool is_same = std::exchange(current, trace_id) == trace_id;
    if (!is_same || arena.bytes_used() > largest_trace) {
      findings_.add("truncated", is_same ? 1 : 0,
                    "A trace of more than 16 MiB was read in parts, so some of its spans "
                    "have lost their parents.");
      to_model.add(std::exchange(trace, {}));
      arena.clear();
    }
    RowReader row(arena.copy(record));
    PlacedSpan& placed = trace.emplace_back();
    const uint64_t origin = row.number();
    placed.service = row.text();
    placed.span = row.event<Span>(arena);
    for (uint64_t links = row.number(); links > 0; --links)
      placed.span.links.push_back(row.event<SpanLink>(arena));
    while (row.bytes_left() > 0) placed.span.events.push_back(row.event<SpanEvent>(arena));
    placed.thread = place(origin, placed);
  });
  to_model.add(std::move(trace));
  to_model.finish();
}

}  // namespace skein::otlp
