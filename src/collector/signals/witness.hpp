// What the relay and the program signal-witness say to each other, over a socket of packets that
// is the witness's standard input. Each question is the recorded program's pid.
#pragma once

#include <sys/types.h>

#include <array>
#include <csignal>
#include <cstdint>
#include <string_view>

namespace skein::collector {

// Not "skein-...", so that `pkill skein` is seen to be meant for the collector alone.
constexpr std::string_view witness_name = "signal-witness";

struct Sighting {
  int64_t time_ns = 0;  // 0 if there has been none
  pid_t sender = 0;
};

// The latest of each signal since the last answer.
using Sightings = std::array<Sighting, NSIG>;

}  // namespace skein::collector
