// What the user can ask of a writer. A format ignores what does not apply to it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace skein {

enum class FlameWeight : uint8_t {
  zones,
  kernels,
  copies,
  samples,
  wall,
  wait,
  allocated,
  peak,
  leaked,
  live
};

struct WriteOptions {
  bool flows = true;                  // arrows from launches to GPU operations, and for links
  std::optional<FlameWeight> weight;  // by default the first of zones, samples and wall that it has
  std::string table = "events";       // of CSV

  // Of CTF.
  uint64_t packet_size = uint64_t{64} << 10;  // in bytes
  uint64_t queue_size = 200;                  // records that each stream can reorder
  std::string prefix = "skein";               // of the stream files
};

}  // namespace skein
