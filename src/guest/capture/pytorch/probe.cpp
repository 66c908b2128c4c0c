#include <unistd.h>

#include "capture/probe/probe.hpp"

namespace skein::probe {

void pytorch() {
  const char* script = R"(
import sys
sys.path[:] = filter(None, sys.path)  # without the current folder
try:
    import torch
except ImportError as error:
    sys.exit("skein-probe: python3 cannot import PyTorch (%s); activate its environment." % error)
torch.ones(2).sum()
)";
  alarm(300);  // its libraries are large, and may be on a slow disk
  execlp("python3", "python3", "-c", script, nullptr);
  throw std::runtime_error("python3 was not found; activate an environment that has PyTorch.");
}

}  // namespace skein::probe
