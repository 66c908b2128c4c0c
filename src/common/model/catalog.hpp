// All entities of a trace, in their final state.
#pragma once

#include "model/call_stacks.hpp"
#include "model/events.hpp"

namespace skein {

// How one of several merged traces was put on the common clock.
struct Alignment {
  std::string host;
  std::optional<int64_t> rank;
  std::string_view method;  // reference, same_clock, collectives, wall_clock or nothing
  Nanos offset = 0;         // that was added to its times
  std::optional<Nanos> error;
};

// Every key in an event or entity that reaches a Sink is in here. The exceptions are the keys
// of definitions, of stacks and of a GpuOp's issuer, which damage to a file may have left dangling.
struct Catalog {
  TraceInfo info;  // no event lies outside its start and end
  EntityTable<Process> processes;
  EntityTable<Thread> threads;
  EntityTable<Device> devices;
  EntityTable<Queue> queues;
  EntityTable<Definition> definitions;
  CallStacks code;
  std::vector<Alignment> alignments;  // one for each feed
  // There are no GPU calls or work, operators, training steps, frames, links or CPU samples. It is
  // false if the first reading cannot tell.
  bool has_only_plain_zones = false;

  [[nodiscard]] const Process& process_of(Key thread) const {
    return processes.at(threads.at(thread).process);
  }
  [[nodiscard]] const Process& process_of(const CounterSample& sample) const {
    return sample.thread != 0 ? process_of(sample.thread) : processes.at(sample.process);
  }
};

}  // namespace skein
