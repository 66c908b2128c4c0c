// Turns parcels into the blocks of a recording, and carries on when they cannot be stored.
#pragma once

#include <optional>
#include <string>

#include "collector/discards.hpp"
#include "collector/trace_file.hpp"
#include "store/event_block.hpp"

namespace skein::collector {

// What `skein record` tells at the end, counted on the way so that the trace need not be read.
struct Summary {
  std::string path;            // where the trace is in the end; empty if it is lost
  bool was_displaced = false;  // the file was moved, removed or overwritten meanwhile
  uint64_t bytes = 0;
  Nanos duration = 0;
  uint64_t threads = 0;
  uint64_t zones = 0;
  uint64_t other_events = 0;
  uint64_t allocator_calls = 0;
  uint64_t samples = 0;
  uint64_t waits = 0;
  uint64_t requests = 0;  // that were released
  uint64_t spans = 0;
  uint64_t gpu_ops = 0;
  uint64_t gpu_zones = 0;  // they are among the other events
  uint64_t dropped = 0;
  bool has_required_sources = true;
  Findings findings;
  std::vector<std::string> snapshots;

  [[nodiscard]] bool has_gpu_work() const { return gpu_ops + gpu_zones > 0; }
};

class TraceWriter {
 public:
  explicit TraceWriter(TraceFile& file) : file_(file) {}

  // `block` is the draft, encoded with its info.
  void write(store::Draft& draft, std::string block);
  // False if even the ending could not be written.
  bool write_ending(const TraceInfo& info);
  // The ending for a copy of the file as it is now.
  std::string ending_for_copy(Parcel extra, const TraceInfo& info);

  // For zones that are about to be written once more.
  void discount_zones(uint64_t count) { summary_.zones -= count; }
  [[nodiscard]] Summary summary() const;

 private:
  void count_stored(const Parcel& parcel);
  void note_failure(const Error& error, const TraceInfo& info);
  std::string encode_account(const TraceInfo& info);

  TraceFile& file_;
  store::BlockEncoder encoder_;
  Discards discards_;
  Summary summary_;
  bool failed_before_ = false;
};

}  // namespace skein::collector
