// The packets of a file, with those that are compressed unpacked in their place.
#pragma once

#include "formats/input.hpp"
#include "model/findings.hpp"

namespace skein::perfetto {

// Whether a file that begins so is a run of packets, as far as one can see.
bool looks_like_packets(std::string_view head);

// A packet for which visit() throws a protozero::exception is counted as damaged. `done` runs from
// 0 to 1. Throws an Error past a limit.
void for_each_packet(const Input& input, Findings& findings,
                     const std::function<void(double done)>& progress,
                     const std::function<void(std::string_view packet)>& visit);

}  // namespace skein::perfetto
