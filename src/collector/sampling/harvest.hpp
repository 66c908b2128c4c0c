// What has been learnt of the program's threads, on its way to the collector.
#pragma once

#include <array>
#include <optional>

#include "collector/sampling/code_map.hpp"
#include "model/findings.hpp"
#include "model/samples.hpp"

namespace skein::collector {

struct Task {
  int64_t pid = 0;
  int64_t tid = 0;
  std::string name;
};

// What a thread was seen to wait for.
struct Blockage {
  WaitReason reason = WaitReason::unknown;
  std::string object;
  int64_t awaited_tid = 0;
  uint64_t holder_address = 0;  // where a lock keeps its holder's id
  std::string_view call;
  std::vector<live::CodeAddress> frames;
};
using SharedBlockage = std::shared_ptr<const Blockage>;

// Cycles, instructions and cache misses.
using HardwareCounts = std::array<uint64_t, 3>;

struct Harvest {
  struct Sample {
    Task task;
    Nanos time;
    Nanos period;
    uint32_t count;
    size_t depth;  // it has the next so many of `frames`
    HardwareCounts hardware;
  };
  struct Wait {
    Task task;
    Nanos start;
    Nanos end;
    SharedBlockage blockage;  // null if nothing is known
    uint32_t switches;
    bool is_estimate;
  };

  struct Ending {
    int64_t pid;
    Nanos last_seen;
    std::optional<Nanos> ended;  // when that was noticed, if it was at once
  };

  // The collector may be held up by its disk. If there is none, it counts one more as lost.
  bool has_room() {
    constexpr size_t max_items = 1'000'000;
    const bool has = frames.size() < 2 * max_items && waits.size() < max_items / 2;
    if (!has) ++lost;
    return has;
  }

  std::vector<ModuleText> modules;
  std::vector<Process> processes;  // after a fork or exec
  std::vector<Ending> endings;
  std::vector<Sample> samples;
  std::vector<live::CodeAddress> frames;
  std::vector<Wait> waits;
  uint64_t lost = 0;  // records
  Findings findings;
};

// The two kinds of wait for a processor.
inline const SharedBlockage& preemption(bool is_by_limit) {
  static const auto plain = std::make_shared<const Blockage>(Blockage{WaitReason::preempted});
  static const auto limited = std::make_shared<const Blockage>(
      Blockage{WaitReason::preempted, std::string(cpu_limit_object)});
  return is_by_limit ? limited : plain;
}

}  // namespace skein::collector
