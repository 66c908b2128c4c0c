// The live buffers: one file that every traced process and the collector map. A file of zeros is
// the initial state of all but the header.
//
// Any writer may be killed between two instructions, so each fact is published by one atomic store
// after what it describes, and nothing is locked. The buffers outlive a killed collector and are
// then part of a stored trace: a change to this layout needs a new version, and a reader of the
// old.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "live/activities.hpp"
#include "live/bell.hpp"
#include "live/clock.hpp"
#include "live/gate.hpp"
#include "live/pool.hpp"
#include "live/reception.hpp"
#include "live/site_table.hpp"
#include "live/sleepers.hpp"

namespace skein::live {

constexpr uint64_t magic = 0x564c'4e49'454b'5389;  // "\x89SKEINLV"
constexpr uint32_t layout_version = 1;

// "ID:PATH", with the id in hexadecimal: the session that a process joins when libskein loads.
constexpr const char* session_variable = "SKEIN_SESSION";

constexpr uint32_t chunk_words = 8192;
constexpr uint32_t max_chunks = 16384;
constexpr uint32_t max_threads = 16384;

// The collector sleeps until its next regular write, or until this many more chunks are in use.
constexpr uint32_t chunks_per_ring = 32;

// A collector whose heartbeat is older than this is not waited for.
constexpr int64_t heartbeat_timeout_ns = 1'000'000'000;

// ns = this.ns + (ticks - this.ticks) * ns_per_tick
struct Calibration {
  uint64_t ticks;
  int64_t ns;
  double ns_per_tick;
};

// Where a process learns whether it can join: the same in every version.
struct Greeting {
  uint64_t magic;
  uint32_t version;
  std::atomic<uint32_t> other_versions;  // processes that could not
  uint64_t session_id;
};

struct Header {
  Greeting greeting;

  // Fixed before the first process joins.
  TickSource tick_source;
  int32_t collector_pid;
  int32_t root_pid;                   // every process of the session descends from it
  uint32_t wants_farewell;            // see live/requests.hpp
  uint32_t wants_stacks;              // with the blocks of pools
  uint64_t pid_namespace;             // the collector's, or 0 if unknown
  std::array<char, 2048> categories;  // see live/categories.hpp

  // Read by every zone, so nothing that changes often shares its cache line.
  alignas(128) Gate gate;
  Sleepers sleepers;
  std::atomic<uint32_t> profiling;  // processes that lifted a pause with a vendor's call, and go on
  std::atomic<uint32_t> frames_kept;  // of a stack, as their tree fills; with 0 all are

  // From the command line, and read by every request.
  alignas(128) SamplingRules sampling;

  // The collector's.
  alignas(128) std::atomic<int64_t> heartbeat_ns;
  std::atomic<uint32_t> chunk_count;  // how many the file holds; a multiple of 64 that only grows
  std::atomic<bool> do_not_wait;      // a thread that finds no chunk drops its events at once
  std::atomic<uint32_t> calibration_index;
  std::array<Calibration, 2> calibrations;
  std::atomic<uint32_t> last_served;
  std::atomic<uint32_t> last_snapshot;  // its number
  std::atomic<bool> snapshot_failed;
  Bell progress;  // rung when chunks were freed or a request was served

  // The traced processes'.
  alignas(128) Bell doorbell;      // wakes the collector
  std::atomic<uint32_t> requests;  // see live/requests.hpp
  std::atomic<uint32_t> last_ticket;
  std::atomic<uint32_t> last_process;
  std::atomic<uint32_t> last_producer;
  std::atomic<uint64_t> dropped_without_slot;
  std::atomic<uint64_t> source_stages;  // see live/sources.hpp
  std::atomic<bool> has_seen_heap;
  Reception reception;
};

// What a thread has failed to record. Counts are totals; times are those of its latest gap.
template <template <class> class Cell>
struct LossOf {
  Cell<uint64_t> events;
  Cell<uint64_t> first_ticks;
  Cell<uint64_t> last_ticks;
  Cell<uint64_t> gpu_ops;
  Cell<int64_t> gpu_start_ns;
  Cell<int64_t> gpu_end_ns;
};
template <class T>
using Plain = T;
using Loss = LossOf<Plain>;

inline Loss snapshot_of(const LossOf<std::atomic>& loss) {
  return {loss.events,  loss.first_ticks,  loss.last_ticks,
          loss.gpu_ops, loss.gpu_start_ns, loss.gpu_end_ns};
}

enum class SlotState : uint32_t { unused, running, exited };

constexpr uint32_t unknown_namespace = UINT32_MAX;

// One thread in one session.
struct alignas(128) ThreadSlot {
  std::atomic<SlotState> state;
  uint32_t thread;   // unique in the session, as is
  uint32_t process;  // this; a process has a new number after fork or exec
  int32_t pid;
  int32_t tid;
  uint32_t pid_namespace;  // 0 if it is the collector's
  uint64_t start_ticks;
  uint64_t end_ticks;                         // once exited
  std::array<std::atomic<uint64_t>, 2> name;  // the kernel's, padded with NUL

  LossOf<std::atomic> loss;
  std::atomic<uint64_t> interrupted;   // events of a signal handler that interrupted a record
  std::atomic<uint64_t> lost_details;  // ends, arguments and names that found no room
  std::atomic<uint64_t> truncated;     // texts and argument lists past the limits
};

enum class ChunkState : uint32_t { unused, open, sealed };

// Describes one chunk. The collector frees it once it is sealed and its records are stored.
struct alignas(128) ChunkHeader {
  std::atomic<ChunkState> state;
  std::atomic<uint32_t> used;  // words; the commit of every record
  uint32_t thread;
  uint64_t sequence;  // counts the thread's chunks from 0
  uint64_t first_id;
  uint64_t base_ticks;    // when it was opened; the upper half is its first era
  uint64_t waited_ticks;  // for this chunk, up to base_ticks
  Loss loss;              // before this chunk
};

using Chunk = std::array<uint64_t, chunk_words>;

// The start of the file. The chunks follow.
struct Buffers {
  Header header;
  alignas(128) Pool<max_threads> thread_pool;
  alignas(128) Pool<max_chunks> chunk_pool;
  SiteTable sites;
  std::array<ThreadSlot, max_threads> threads;
  std::array<ChunkHeader, max_chunks> chunk_headers;
};

// Chunks are aligned to their size, which is a multiple of every page size.
constexpr uint64_t chunk_offset(uint32_t index) {
  constexpr uint64_t chunk_size = sizeof(Chunk);
  return (sizeof(Buffers) / chunk_size + 1 + index) * chunk_size;
}

// Everyone maps this much, so that the file can grow under them.
constexpr uint64_t mapping_size = chunk_offset(max_chunks);

inline Chunk& chunk_at(Buffers& buffers, uint32_t index) {
  return *reinterpret_cast<Chunk*>(reinterpret_cast<char*>(&buffers) + chunk_offset(index));
}

static_assert(sizeof(ThreadSlot) == 128 && sizeof(ChunkHeader) == 128);
static_assert(std::atomic<uint64_t>::is_always_lock_free);

}  // namespace skein::live
