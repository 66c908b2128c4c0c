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

// Brings a decoder to the state that the collector had when it wrote its last block.
class Resumption {
 public:
  Resumption(const File& trace, uint64_t size, const LiveView& view, LiveDecoder& decoder)
      : trace_(trace), size_(size), decoder_(decoder) {
    for (const ThreadView& thread : view.threads) last_block_[thread.thread] = 0;
  }

  // Returns what the trace last said of itself.
  TraceInfo run() {
    BlockScanner scanner(trace_, file_header_size, size_);
    while (const auto item = scanner.next()) {
      if (decode(*item, Feed::Detail::outline)) take_state(item->offset);
    }
    for (const auto& [key, process] : processes_)
      decoder_.processes().restore(process, numbers_[key]);

    std::set<uint64_t> offsets;
    for (const auto& [thread, offset] : last_block_) offsets.insert(offset);
    offsets.erase(0);
    for (const uint64_t offset : offsets) {
      BlockScanner one(trace_, offset, size_);
      const std::optional<BlockScanner::Item> item = one.next();
      if (item && decode(*item, Feed::Detail::all)) take_open_zones(offset);
    }
    return info_;
  }

 private:
  bool decode(const BlockScanner::Item& item, Feed::Detail detail) {
    if (item.found != BlockScanner::Found::block || item.kind != BlockKind::events) return false;
    try {
      blocks_.decode(item.payload, detail, parcel_);
      return true;
    } catch (const Malformed&) {
      return false;  // reading the trace will count it
    }
  }

  void take_state(uint64_t offset) {
    if (!parcel_.info.empty()) info_ = parcel_.info.back();
    for (const Process& process : parcel_.processes) processes_[process.key] = process;
    for (const Thread& thread : parcel_.threads) {
      if (last_block_.contains(thread.key)) decoder_.thread_state(thread.key).thread = thread;
    }
    for (const Checkpoint& checkpoint : blocks_.checkpoints()) {
      if (!last_block_.contains(checkpoint.thread)) continue;
      ThreadState& state = decoder_.thread_state(checkpoint.thread);
      state.at = checkpoint;
      numbers_[state.thread.process] = checkpoint.process;
      last_block_[checkpoint.thread] = offset;
    }
  }

  void take_open_zones(uint64_t offset) {
    parcel_.for_each_run([&](Key thread, std::span<const Zone> run) {
      const auto last = last_block_.find(thread);
      if (last == last_block_.end() || last->second != offset) return;
      decoder_.thread_state(thread).open_zones.take_from(parcel_, run);
    });
  }

  const File& trace_;
  uint64_t size_;
  LiveDecoder& decoder_;
  BlockDecoder blocks_;
  Parcel parcel_;
  TraceInfo info_;
  std::unordered_map<Key, uint64_t> last_block_;  // for each thread in the buffers; 0 if none
  std::map<Key, Process> processes_;
  std::unordered_map<Key, uint32_t> numbers_;
};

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

std::optional<Recovered> recover(const File& trace) {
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
  TraceInfo info = Resumption(trace, recovered.trace_size, view, decoder).run();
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
