#include "capture/probe/python.hpp"

namespace skein::probe {

void pytorch() {
  run_python("PyTorch", "torch", "torch.ones(2).sum()");
}

}  // namespace skein::probe
