#include "store/live/view.hpp"

#include <algorithm>
#include <cstring>
#include <tuple>
#include <unordered_map>

#include "base/bytes.hpp"

namespace skein::store {
namespace {

std::string kernel_name_of(const live::ThreadSlot& slot) {
  const std::array<uint64_t, 2> words = {slot.name[0], slot.name[1]};
  const std::string_view padded = bytes_of(words);
  return std::string(padded.substr(0, padded.find('\0')));
}

void view_threads(const live::Buffers& buffers, LiveView& view) {
  buffers.thread_pool.for_each_taken([&](uint32_t index) {
    const live::ThreadSlot& slot = buffers.threads[index];
    const live::SlotState state = slot.state;
    if (state == live::SlotState::unused) return;
    const bool exited = state == live::SlotState::exited;
    ThreadView thread = {index,
                         exited,
                         slot.thread,
                         slot.process,
                         slot.pid,
                         slot.tid,
                         slot.pid_namespace,
                         slot.start_ticks,
                         exited ? slot.end_ticks : 0,
                         kernel_name_of(slot),
                         live::snapshot_of(slot.loss),
                         slot.interrupted,
                         slot.lost_details,
                         slot.truncated};
    if (slot.state != live::SlotState::unused && slot.thread == thread.thread) {
      view.threads.push_back(std::move(thread));
    }
  });
  std::sort(view.threads.begin(), view.threads.end(), [](const auto& a, const auto& b) {
    return std::tie(a.process, a.thread) < std::tie(b.process, b.thread);
  });
}

}  // namespace

LiveView view_buffers(live::Buffers& buffers, uint32_t chunk_count, Viewer viewer) {
  LiveView view;
  view_threads(buffers, view);
  std::unordered_map<uint32_t, ThreadView*> by_number;
  for (ThreadView& thread : view.threads) by_number[thread.thread] = &thread;

  buffers.chunk_pool.for_each_taken([&](uint32_t index) {
    const live::ChunkHeader& header = buffers.chunk_headers[index];
    // The state comes first: once a chunk is sealed, `used` is final.
    const live::ChunkState state = header.state;
    if (index >= chunk_count || state == live::ChunkState::unused) return;
    const bool sealed = state == live::ChunkState::sealed;
    ++(sealed ? view.sealed_chunks : view.open_chunks);
    const auto owner = by_number.find(header.thread);
    if (owner == by_number.end()) return;  // it joined a moment ago

    ChunkView chunk = {index,
                       sealed,
                       header.sequence,
                       header.first_id,
                       header.base_ticks,
                       header.waited_ticks,
                       header.loss,
                       std::span(live::chunk_at(buffers, index))
                           .first(std::min(header.used.load(), live::chunk_words))};
    if (viewer == Viewer::bystander) {
      chunk.words = view.copies.emplace_back(chunk.words.begin(), chunk.words.end());
      const bool was_freed = header.state == live::ChunkState::unused ||
                             header.thread != owner->first || header.sequence != chunk.sequence;
      if (was_freed) return;
    }
    owner->second->chunks.push_back(chunk);
  });

  for (ThreadView& thread : view.threads) {
    std::sort(thread.chunks.begin(), thread.chunks.end(),
              [](const auto& a, const auto& b) { return a.sequence < b.sequence; });
  }
  return view;
}

}  // namespace skein::store
