// How a session is to be recorded.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "live/activities.hpp"
#include "live/sources.hpp"
#include "model/entities.hpp"

namespace skein::collector {

struct SlowZone {
  std::string name;
  Nanos threshold;
};

struct SlowRequest {
  enum class In : uint8_t { latency, first_token, stall };

  std::string model;  // empty for all
  In in;
  Nanos threshold;
};

struct SampleOptions {
  // More samples and looks, which are never thinned, and every context switch.
  bool is_dense = false;
  // For a second of CPU time. These two are primes, so as not to keep step with timers.
  static constexpr uint32_t light_rate = 251;
  uint32_t dense_rate = 997;
  uint64_t stack_size = uint64_t{16} << 10;

  [[nodiscard]] Nanos period() const {
    return 1'000'000'000 / (is_dense ? dense_rate : light_rate);
  }
};

// A duration or size of zero means that there is none.
struct Options {
  std::string output = "trace.skein";
  bool force = false;  // whatever has that name is replaced

  // What to keep.
  bool start_paused = false;
  Nanos delay = 0;
  Nanos duration = 0;
  Nanos period = 0;
  std::string categories;  // see live/categories.hpp
  uint64_t max_size = 0;
  std::vector<live::SamplingRule> sampling;

  // Sources.
  std::set<live::SourceId> required_sources;
  std::set<live::SourceId> disabled_sources;
  bool submits_only = false;
  std::string gpu_counters;  // with commas between
  bool receives_spans = false;
  bool passes_spans_on = true;  // to the program's own collector

  // Memory and CPU.
  bool heap = false;
  uint64_t heap_sample = 0;  // bytes between sampled blocks
  bool pool_stacks = false;
  bool takes_samples = true;  // and waits
  SampleOptions samples;
  std::vector<std::string> debug_folders;

  // The flight recorder.
  Nanos last = 0;
  std::vector<SlowZone> slow_zones;
  std::vector<SlowRequest> slow_requests;
  Nanos slow_frame = 0;
  uint32_t max_snapshots = 20;

  // The live buffers.
  uint64_t buffer_size = uint64_t{16} << 20;
  std::string live_folder;  // the parent of their folder; empty: see live_folders.hpp
  bool drop_when_full = false;
  bool system_clock = false;
};

}  // namespace skein::collector
