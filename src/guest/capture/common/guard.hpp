// Keeps a source's own trouble away from the program.
#pragma once

#include <exception>
#include <string>

#include "recorder/source.hpp"

namespace skein::capture {

// Runs a source's own work, which throws when the host or a device is out of memory. That is
// counted, and the result is false.
bool guarded(auto&& work) noexcept {
  try {
    work();
    return true;
  } catch (const std::exception&) {
    skein_source_finding("source_failure", 1,
                         "A source could not get memory, a thread or an object of the GPU's. "
                         "Operations may lack their names or sizes, or be missing.");
    return false;
  }
}

// The source records nothing in this process. `why` is a sentence with the cause and the remedy.
inline void step_aside(live::SourceId id, const std::string& why) {
  skein_source_finding("source_not_started", 1, why.c_str());
  skein_source_reached(id, live::SourceStage::failed);
}

// State that is never destroyed: the program's threads and exit handlers may call in to the last.
template <class State>
State& lasting() {
  static auto* const state = new State;
  return *state;
}

}  // namespace skein::capture
