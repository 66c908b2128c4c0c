// The ways in which wall time is spent.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace skein::questions {

enum class Spending : uint8_t {
  computing,
  serial,
  model,
  garbage,
  compiling,
  start_up,
  processes,
  unsampled,
  lock,
  gil,
  input,
  straggler,
  messages,
  handover,
  crowding,
  cpu_limit,
  processor,
  sleep,
  pacing,
  disk,
  network,
  pipe,
  idle,
  waiting,
  gpu_call,
  gpu_wait,
  gpu,
  gap,
  zone,
  phase,
  unseen,
};

struct SpendingWords {
  std::string_view name;  // for scripts
  std::string_view text;
};

inline SpendingWords words_for(Spending spending) {
  static constexpr std::array<SpendingWords, static_cast<size_t>(Spending::unseen) + 1> all = {{
      {"computing", "computing"},
      {"serial", "computing on one thread"},
      {"model", "running the model"},
      {"garbage_collection", "collecting garbage"},
      {"compilation", "compiling"},
      {"start_up", "starting up and shutting down"},
      {"short_processes", "running short processes"},
      {"unsampled", "running, with no stack"},
      {"lock", "queueing for a lock"},
      {"gil", "queueing for the GIL"},
      {"input", "getting input"},
      {"straggler", "waiting for one rank"},
      {"messages", "exchanging messages"},
      {"handover", "passing work between threads"},
      {"oversubscription", "sharing too few processors"},
      {"cpu_limit", "held back by the CPU limit"},
      {"processor", "waiting for a processor"},
      {"sleep", "sleeping"},
      {"pacing", "sleeping until a set time"},
      {"disk", "waiting for the disk"},
      {"network", "waiting for the network"},
      {"pipe", "waiting for a pipe"},
      {"idle", "waiting for work"},
      {"waiting", "waiting"},
      {"gpu_call", "calling the GPU's driver"},
      {"gpu_wait", "waiting for the GPU"},
      {"gpu", "GPU work"},
      {"gap", "a gap"},
      {"zone", "in the zone"},
      {"phase", "in the phase"},
      {"unseen", "time that was not recorded"},
  }};
  return all.at(static_cast<size_t>(spending));
}

}  // namespace skein::questions
