#include "formats/format.hpp"
#include "formats/torch_memory/reader.hpp"

namespace skein::torch_memory {

std::vector<Format> formats() {
  return {{.name = "torch-memory",
           .read_as = "PyTorch's memory snapshots",
           .recognises = recognises,
           .open = open_feed}};
}

}  // namespace skein::torch_memory
