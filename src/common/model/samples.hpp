// What the kernel tells of threads, which need not be among the trace's own. See events.hpp for
// conventions.
#pragma once

#include "model/events.hpp"

namespace skein {

struct CpuSample {
  Key process = 0;
  int64_t tid = 0;
  std::string_view thread_name;
  Nanos time = 0;
  Nanos period = 0;  // the CPU time that it stands for
  StackId stack{};
  // How many samples at the recording's full rate it stands for. With 0 it is running time that
  // the kernel has counted and no sample has caught.
  uint32_t count = 1;
  // The processor's own counts since the thread's last row that has any.
  uint64_t cycles = 0;
  uint64_t instructions = 0;
  uint64_t cache_misses = 0;

  static auto fields(auto& e) {
    return std::tie(e.process, e.tid, e.thread_name, e.time, e.period, e.stack, e.count, e.cycles,
                    e.instructions, e.cache_misses);
  }
};

enum class WaitReason : uint8_t {
  unknown,
  lock,
  condition,
  sleep,
  disk,
  network,
  pipe,
  child,
  gpu,
  gil,
  preempted,
  other,
};

std::string_view name_of(WaitReason reason);

// A stretch in which a thread had no processor. A long one comes in pieces, each of which begins
// where the one before ends.
struct CpuWait {
  Key process = 0;
  int64_t tid = 0;
  std::string_view thread_name;
  Nanos start = 0;
  Nanos duration = 0;
  bool preempted = false;  // it could have run on; otherwise it slept or was blocked
  WaitReason blocked_for = WaitReason::unknown;
  StackId stack{};
  std::string_view object;   // such as a path, a socket's peer or a lock
  std::string_view call;     // the system call
  int64_t awaited_tid = 0;   // the thread that has to end it: a lock's holder, a child, a writer
  uint32_t switches = 1;     // how often the thread left its processor; 0 for a later piece
  bool is_estimate = false;  // its edges or its reason come from looks at the thread, now and then

  [[nodiscard]] WaitReason reason() const {
    return preempted ? WaitReason::preempted : blocked_for;
  }
  [[nodiscard]] Nanos end() const { return start + duration; }
  static auto fields(auto& e) {
    return std::tie(e.process, e.tid, e.thread_name, e.start, e.duration, e.preempted,
                    e.blocked_for, e.stack, e.object, e.call, e.awaited_tid, e.switches,
                    e.is_estimate);
  }
};

// The object of a wait for a processor that a container's quota has caused.
constexpr std::string_view cpu_limit_object = "cgroup CPU limit";

// The counters that every recording has for its processes. A value holds until the next.
constexpr std::string_view cpu_counter = "process CPU (%)";
constexpr std::string_view resident_counter = "process resident bytes";

}  // namespace skein
