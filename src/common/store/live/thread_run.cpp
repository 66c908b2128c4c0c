#include "store/live/thread_run.hpp"

#include <algorithm>
#include <utility>

#include "store/live/chunk_decoder.hpp"
#include "store/live/losses.hpp"

namespace skein::store {

std::span<const ChunkView> chunks_to_decode(const ThreadView& view, const Checkpoint& at) {
  const auto first = std::find_if(view.chunks.begin(), view.chunks.end(),
                                  [&](const auto& chunk) { return chunk.sequence == at.sequence; });
  auto end = first;
  for (uint64_t next = at.sequence; end != view.chunks.end() && end->sequence == next; ++next)
    ++end;
  return {first, end};
}

void decode_run(const ThreadContext& context, const ThreadView& view,
                const std::function<void()>& flush) {
  Checkpoint& at = context.state.at;
  context.zones.open_run(view.thread, context.state.open_zones);
  for (auto chunks = chunks_to_decode(view, at); !chunks.empty(); chunks = chunks.subspan(1)) {
    if (!std::exchange(at.entered, true)) report_losses(context, chunks[0]);
    decode_chunk(context, chunks);
    if (!chunks[0].sealed || at.word < chunks[0].words.size()) break;
    context.builder.spent_chunks.push_back(chunks[0].index);
    ++at.sequence;
    at.word = 0;
    at.entered = false;
    if (context.builder.is_full()) {
      close_run(context, view);
      flush();
      context.zones.open_run(view.thread, context.state.open_zones);
    }
  }
}

void close_run(const ThreadContext& context, const ThreadView& view) {
  ThreadState& state = context.state;
  context.zones.close_run(state.at.time, state.open_zones);
  if (!state.at.named) state.thread.name = view.kernel_name;
  state.thread.end = state.at.time;
  Process& process = context.process.process;
  process.end = std::max(process.end, state.at.time);
  context.process.changed = true;
  context.builder.parcel.threads.push_back(state.thread);
  context.builder.checkpoints.push_back(state.at);
}

}  // namespace skein::store
