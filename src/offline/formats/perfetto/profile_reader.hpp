// Reads back what profile_writer.hpp writes.
#pragma once

#include "formats/import/import.hpp"
#include "formats/perfetto/sequence_state.hpp"

namespace skein::perfetto {

// The interned stack of that number, whose frames it adds to the import.
StackId read_callstack(uint64_t number, SequenceState& sequence, Import& import);

struct OwnSample {
  int64_t pid = 0;
  CpuSample sample;  // without its process and time
};

// From a PerfSample. None if its counters cannot have risen as they say.
std::optional<OwnSample> read_own_sample(std::string_view message, SequenceState& sequence,
                                         Import& import);

}  // namespace skein::perfetto
