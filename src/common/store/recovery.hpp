// Reads what a recording's live buffers hold beyond its file.
#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "base/file.hpp"
#include "store/checkpoint.hpp"

namespace skein::store {

// The state that the collector had when it wrote the last block that has been read.
struct CollectorState {
  struct Stored {
    Checkpoint checkpoint;
    uint64_t block = 0;  // the offset of the one that has it
  };

  // Reads the blocks that it has not read before.
  void read_up_to(const File& trace, uint64_t size);

  uint64_t offset = 0;
  TraceInfo info;
  std::map<Key, Process> processes;
  std::map<Key, Thread> threads;
  std::map<Key, Stored> checkpoints;  // by thread
};

struct Recovered {
  uint64_t trace_size;  // the part of the trace that `blocks` continue
  File blocks;          // a temporary file, without a header
  std::string folder;   // of the buffers
};

// Does what the collector would have done next, and then ends the session, but changes neither the
// trace nor the buffers. The collector and the program may be running. Nothing if no buffers exist.
// `state` is blank, or from an earlier call for the same trace.
std::optional<Recovered> recover(const File& trace, CollectorState& state);

}  // namespace skein::store
