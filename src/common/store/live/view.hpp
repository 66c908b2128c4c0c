// What the live buffers hold at one moment, as plain values.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "live/layout.hpp"
#include "live/records.hpp"

namespace skein::store {

struct ChunkView {
  uint32_t index;
  bool sealed;
  uint64_t sequence;
  uint64_t first_id;
  uint64_t base_ticks;
  uint64_t waited_ticks;
  live::Loss loss;
  std::span<const uint64_t> words;  // the committed ones
};

struct ThreadView {
  uint32_t slot;
  bool exited;
  uint32_t thread;
  uint32_t process;
  int32_t pid;
  int32_t tid;
  uint32_t pid_namespace;
  uint64_t start_ticks;
  uint64_t end_ticks;
  std::string kernel_name;
  live::Loss loss;
  uint64_t interrupted;
  uint64_t lost_details;
  uint64_t truncated;
  std::vector<ChunkView> chunks;  // by sequence
};

struct LiveView {
  std::vector<ThreadView> threads;  // by process, then by thread
  uint32_t open_chunks = 0;
  uint32_t sealed_chunks = 0;
  std::vector<std::vector<uint64_t>> copies;
};

// Above the id of every event so far.
inline uint64_t id_limit_of(const live::Header& header) {
  return (uint64_t{header.last_producer} + 1) << live::producer_shift;
}

enum class Viewer {
  collector,  // nobody else frees a chunk, so the view points into the buffers
  bystander,  // the collector may, so the view has copies, and lacks what was freed meanwhile
};

// Needs no cooperation from the writers. If a thread is shown as exited, or its process was gone
// before the call, all its records are there. `chunk_count` is how many the file really holds.
LiveView view_buffers(live::Buffers& buffers, uint32_t chunk_count, Viewer viewer);

}  // namespace skein::store
