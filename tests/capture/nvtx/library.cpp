#include <nvtx3/nvToolsExt.h>

[[gnu::visibility("default")]] void pop_in_library() {
  nvtxMarkA("from the library");
  nvtxRangePop();
}
