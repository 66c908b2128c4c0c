#include "capture/table/sources.hpp"

namespace skein::sources {
namespace {

void load_pytorch(const Loading& loading) {
  load_on_import(loading, "pytorch", "torch");
}

}  // namespace

SourceInfo about_pytorch() {
  return {.id = live::SourceId::pytorch,
          .name = "pytorch",
          .title = "PyTorch",
          .is_gpu = false,
          .has_run_on_hardware = true,
          .tested_on = "the CPU and an NVIDIA H200",
          .telltales = "libtorch_python",
          .why_not_loaded =
              "Python lacked the PYTHONPATH that `skein record` sets, or never finished `import "
              "torch`; start it with `skein record`, since skein.start() and --pid record no "
              "operators, add to that variable instead of replacing it, and leave out -E, -I and "
              "-S",
          .is_missed_if_not_loaded = true,
          .load = load_pytorch};
}

}  // namespace skein::sources
