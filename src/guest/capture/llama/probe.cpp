#include <unistd.h>

#include <cstdlib>

#include "capture/common/trial.hpp"
#include "capture/probe/probe.hpp"

namespace skein::probe {

// Serving needs a model, so this tries only whether the source can attach.
void llama() {
  setenv(capture::trial_variable, "1", 1);
  execlp("llama-server", "llama-server", "--list-devices", nullptr);
  throw std::runtime_error("llama-server was not found; put it on the PATH.");
}

}  // namespace skein::probe
