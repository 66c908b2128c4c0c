#include "store/live/live_decoder.hpp"

#include <algorithm>

#include "store/live/losses.hpp"
#include "store/live/thread_run.hpp"

namespace skein::store {

void LiveDecoder::meet(const LiveView& view, const TickMap& clock) {
  processes_.forget_gone();
  for (const ThreadView& thread : view.threads) context_for(thread, clock);
}

void LiveDecoder::decode(const LiveView& view, const TickMap& clock) {
  for (const ThreadView& thread : view.threads) decode_thread(thread, clock);
}

void LiveDecoder::finish(const LiveView& view, const TickMap& clock, Nanos now) {
  now = std::max(now, latest_);
  processes_.note_last_seen(now);
  for (const ThreadView& thread : view.threads) {
    const auto known = threads_.find(thread.thread);
    if (known == threads_.end() || known->second.at.finished) continue;
    const ThreadContext context = context_for(thread, clock);
    zones_.open_run(thread.thread, context.state.open_zones);
    end_thread(context, thread, now);
  }
  if (const std::optional<Gap> pause = ongoing_pause(header_, now))
    builder_.parcel.gaps.push_back(*pause);
  count_session_losses();
}

void LiveDecoder::restate(const LiveView& view, const TickMap& clock, Nanos now) {
  processes_.note_last_seen(now);
  for (const ThreadView& thread : view.threads) {
    if (!threads_.contains(thread.thread)) continue;
    const ThreadContext context = context_for(thread, clock);
    zones_.open_run(thread.thread, context.state.open_zones);
    close_run(context, thread);
    builder_.parcel.threads.back().end = std::max(now, context.state.at.time);
    flush_if_full();
  }
}

void LiveDecoder::restate_stacks() {
  builder_.stacks.restate([&] { flush_if_full(); });
}

void LiveDecoder::flush() {
  zones_.apply_names();
  processes_.state_changed(builder_.parcel);
  builder_.parcel.findings = builder_.findings.all();
  store_(builder_);
  builder_.clear();
}

ThreadContext LiveDecoder::context_for(const ThreadView& view, const TickMap& clock) {
  const Nanos start = clock.to_ns(view.start_ticks);
  ProcessTable::Entry& process = processes_.of(view, start);
  ThreadState& state = threads_[view.thread];
  if (state.thread.key == 0) {
    state.thread = {view.thread, process.process.key, view.tid, view.kernel_name, start, start};
    state.at.thread = view.thread;
    state.at.process = view.process;
    state.at.time = start;
  }
  return {state, process, processes_, builder_, zones_, clock};
}

void LiveDecoder::decode_thread(const ThreadView& view, const TickMap& clock) {
  const ThreadContext context = context_for(view, clock);
  Checkpoint& at = context.state.at;
  latest_ = std::max(latest_, at.time);  // a crew may have moved it on
  const std::span<const ChunkView> chunks = chunks_to_decode(view, at);
  const bool is_over = view.exited || context.process.gone_by.has_value();
  const bool has_records =
      !chunks.empty() && (chunks[0].sealed || chunks[0].words.size() > at.word);
  if (at.finished || !(is_over || has_records || has_unreported_losses(at, view))) return;

  decode_run(context, view, [this] { flush(); });
  latest_ = std::max(latest_, at.time);

  if (!is_over) {
    report_losses(context, view);
    close_run(context, view);
    flush_if_full();
    return;
  }
  for (const ChunkView& chunk : view.chunks) {
    if (chunk.sequence >= at.sequence) builder_.spent_chunks.push_back(chunk.index);
  }
  builder_.spent_slots.push_back(view.slot);
  if (!view.exited && context.process.process.ending == Ending::unknown &&
      zones_.is_inside_zone()) {
    builder_.findings.add("vanished", 1,
                          "Threads were inside zones when their process ended without calling "
                          "exit, so it may have crashed. From Linux 6.15 on, the report tells how "
                          "each process outside a pid namespace ended.");
  }
  end_thread(context, view,
             view.exited ? clock.to_ns(view.end_ticks) : context.process.process.end);
}

void LiveDecoder::end_thread(const ThreadContext& context, const ThreadView& view, Nanos time) {
  Checkpoint& at = context.state.at;
  report_losses(context, view);
  at.time = std::max({at.time, at.gap_end, time});
  at.finished = true;
  zones_.abandon_all(at.time);
  close_run(context, view);
  threads_.erase(view.thread);
  flush_if_full();
}

void LiveDecoder::count_session_losses() {
  builder_.findings.add(
      "dropped_events", header_.dropped_without_slot,
      "Threads found no place among the 16,384 of the live buffers, and their events are missing.");
  builder_.findings.add("other_libskein", header_.greeting.other_versions,
                        "A process was not recorded, because its libskein is from another release "
                        "than the collector; put this one's first in LD_LIBRARY_PATH.");
}

}  // namespace skein::store
