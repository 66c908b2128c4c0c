#include "store/live/losses.hpp"

#include <algorithm>
#include <utility>

namespace skein::store {
namespace {

// How far a total has grown since it was last reported.
uint64_t news(uint64_t& reported, uint64_t total) {
  return total > reported ? total - std::exchange(reported, total) : 0;
}

void add_gap(const ThreadContext& context, GapKind kind, Nanos start, Nanos end, uint64_t events) {
  context.builder.parcel.gaps.push_back(
      {context.state.thread.key, kind, start, std::max<Nanos>(end - start, 0), events});
}

void report_drops(const ThreadContext& context, const live::Loss& loss) {
  Checkpoint& at = context.state.at;
  if (const uint64_t events = news(at.dropped, loss.events); events > 0) {
    // A gap that is still growing is reported in parts, each from the end of the one before.
    const Nanos start = std::max(context.clock.to_ns(loss.first_ticks), at.gap_end);
    at.gap_end = std::max(start, context.clock.to_ns(loss.last_ticks));
    add_gap(context, GapKind::dropped, start, at.gap_end, events);
  }
  if (const uint64_t ops = news(at.dropped_gpu_ops, loss.gpu_ops); ops > 0) {
    add_gap(context, GapKind::gpu_dropped, loss.gpu_start_ns, loss.gpu_end_ns, ops);
  }
}

}  // namespace

void report_losses(const ThreadContext& context, const ChunkView& chunk) {
  report_drops(context, chunk.loss);
  if (chunk.waited_ticks == 0) return;
  add_gap(context, GapKind::stalled, context.clock.to_ns(chunk.base_ticks - chunk.waited_ticks),
          context.clock.to_ns(chunk.base_ticks), 0);
}

void report_losses(const ThreadContext& context, const ThreadView& thread) {
  Checkpoint& at = context.state.at;
  report_drops(context, thread.loss);
  if (const uint64_t events = news(at.interrupted, thread.interrupted); events > 0) {
    add_gap(context, GapKind::interrupted, at.time, at.time, events);
  }
  Findings& findings = context.builder.findings;
  findings.add("lost_details", news(at.lost_details, thread.lost_details),
               "Ends, arguments or names of recorded events could not be written, so some events "
               "lack them or seem unfinished.");
  findings.add("truncated", news(at.truncated, thread.truncated),
               "A text was longer than 256 KiB, or an event had more than 256 arguments or 1 MiB "
               "of text; the rest was left out.");
}

bool has_unreported_losses(const Checkpoint& at, const ThreadView& thread) {
  return thread.loss.events > at.dropped || thread.loss.gpu_ops > at.dropped_gpu_ops ||
         thread.interrupted > at.interrupted || thread.lost_details > at.lost_details ||
         thread.truncated > at.truncated;
}

std::optional<Gap> ongoing_pause(const live::Header& header, Nanos now) {
  const std::optional<Nanos> since = header.gate.paused_since();
  if (!since || *since >= now) return std::nullopt;
  return Gap{0, GapKind::paused, *since, now - *since};
}

}  // namespace skein::store
