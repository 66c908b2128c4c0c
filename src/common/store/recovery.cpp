#include "store/recovery.hpp"

#include <fcntl.h>

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

#include "base/bytes.hpp"
#include "store/event_block.hpp"
#include "store/framing.hpp"
#include "store/live/live_decoder.hpp"
#include "store/live/mapping.hpp"
#include "store/live_location.hpp"

namespace skein::store {
namespace {

// False for what is no block of events, or a malformed one, which reading the trace will count.
bool tries_to_decode(const BlockScanner::Item& item, const std::function<void()>& decode) {
  if (item.found != BlockScanner::Found::block || item.kind != BlockKind::events) return false;
  try {
    decode();
    return true;
  } catch (const Malformed&) {
    return false;
  }
}

// Brings a decoder to that state, as far as it concerns the threads in the buffers.
void resume(const File& trace, const CollectorState& state, const LiveView& view,
            LiveDecoder& decoder) {
  std::unordered_map<Key, uint32_t> numbers;  // of processes
  std::map<uint64_t, std::set<Key>> by_last_block;
  for (const ThreadView& seen : view.threads) {
    const Key key = seen.thread;
    if (const auto thread = state.threads.find(key); thread != state.threads.end())
      decoder.thread_state(key).thread = thread->second;
    const auto stored = state.checkpoints.find(key);
    if (stored == state.checkpoints.end()) continue;
    ThreadState& own = decoder.thread_state(key);
    own.at = stored->second.checkpoint;
    numbers[own.thread.process] = own.at.process;
    by_last_block[stored->second.block].insert(key);
  }
  for (const auto& [key, process] : state.processes)
    decoder.processes().restore(process, numbers[key]);

  BlockDecoder blocks;
  Parcel parcel;
  for (const auto& each : by_last_block) {
    BlockScanner one(trace, each.first, state.offset);
    const std::optional<BlockScanner::Item> item = one.next();
    if (!item ||
        !tries_to_decode(*item, [&] { blocks.decode(item->payload, Feed::Detail::all, parcel); }))
      continue;
    parcel.for_each_run([&](Key thread, std::span<const Zone> run) {
      if (each.second.contains(thread))
        decoder.thread_state(thread).open_zones.take_from(parcel, run);
    });
  }
}

// The block that covered them was damaged, or never fitted on the disk. The trace tells of that.
void skip_freed_chunks(const LiveView& view, LiveDecoder& decoder) {
  for (const ThreadView& thread : view.threads) {
    Checkpoint& at = decoder.thread_state(thread.thread).at;
    if (thread.chunks.empty() || thread.chunks[0].sequence <= at.sequence) continue;
    at.sequence = thread.chunks[0].sequence;
    at.word = 0;
    at.entered = false;
  }
}

}  // namespace

void CollectorState::read_up_to(const File& trace, uint64_t size) {
  BlockDecoder blocks;
  Parcel parcel;
  BlockScanner scanner(trace, std::max<uint64_t>(offset, file_header_size), size);
  while (const auto item = scanner.next()) {
    if (!tries_to_decode(*item, [&] { blocks.decode_state(item->payload, parcel); })) continue;
    offset = scanner.offset();
    if (!parcel.info.empty()) info = parcel.info.back();
    for (const Process& process : parcel.processes) processes[process.key] = process;
    for (const Thread& thread : parcel.threads) threads[thread.key] = thread;
    for (const Checkpoint& each : blocks.checkpoints())
      checkpoints[each.thread] = {each, item->offset};
  }
}

std::optional<Recovered> recover(const File& trace, CollectorState& state) {
  const File file = open_live_buffers(trace, O_RDONLY);
  if (!file.is_open()) return std::nullopt;
  const LiveMapping buffers(file);
  const live::Header& header = buffers->header;
  const auto chunk_count = static_cast<uint32_t>(std::min<uint64_t>(
      (file.size() - live::chunk_offset(0)) / sizeof(live::Chunk), live::max_chunks));

  // The buffers before the file: whatever is freed meanwhile has been written by then.
  const bool is_recording = is_being_recorded(trace);
  const LiveView view = view_buffers(*buffers, chunk_count, Viewer::bystander);
  const live::Calibration calibration = header.calibrations[header.calibration_index % 2];
  const TickMap clock = {calibration, calibration.ns_per_tick};
  Recovered recovered = {trace.size(), File::temporary(), folder_of_buffers(file)};

  BlockEncoder encoder;
  LiveDecoder decoder(*buffers, [&](ParcelBuilder& builder) {
    recovered.blocks.write(encoder.encode(builder, false));
  });
  state.read_up_to(trace, recovered.trace_size);
  resume(trace, state, view, decoder);
  TraceInfo info = state.info;
  if (info.state == TraceState::closed) return std::nullopt;
  if (!is_recording) skip_freed_chunks(view, decoder);
  info.end = std::max(info.end, is_recording ? live::monotonic_ns() : header.heartbeat_ns.load());
  info.id_limit = id_limit_of(header);
  if (info.start == 0) info.start = info.end;

  decoder.meet(view, clock);
  decoder.decode(view, clock);
  decoder.finish(view, clock, info.end);
  decoder.builder().parcel.info = {info};
  decoder.flush();
  return recovered;
}

}  // namespace skein::store
