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

  static auto fields(auto& e) {
    return std::tie(e.process, e.tid, e.thread_name, e.time, e.period, e.stack);
  }
};

// A stretch in which a thread had no processor.
struct CpuWait {
  Key process = 0;
  int64_t tid = 0;
  std::string_view thread_name;
  Nanos start = 0;
  Nanos duration = 0;
  bool preempted = false;  // it could have run on; otherwise it slept or was blocked

  [[nodiscard]] Nanos end() const { return start + duration; }
  static auto fields(auto& e) {
    return std::tie(e.process, e.tid, e.thread_name, e.start, e.duration, e.preempted);
  }
};

// The counters that every recording has for its processes. A value holds until the next.
constexpr std::string_view cpu_counter = "process CPU (%)";
constexpr std::string_view resident_counter = "process resident bytes";

}  // namespace skein
