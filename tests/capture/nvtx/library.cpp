#include <nvtx3/nvToolsExt.h>

// NOLINTNEXTLINE(misc-use-internal-linkage): program.cpp calls it
[[gnu::visibility("default")]] void pop_in_library() {
  nvtxMarkA("from the library");
  nvtxRangePop();
}
