#include "capture/table/sources.hpp"

namespace skein::sources {
namespace {

void load_transformers(const Loading& loading) {
  load_on_import(loading, "transformers",
                 "transformers.generation.continuous_batching.continuous_api");
}

}  // namespace

SourceInfo about_transformers() {
  return {.id = live::SourceId::transformers,
          .name = "transformers",
          .title = "transformers",
          .is_gpu = false,
          .has_run_on_hardware = true,
          .tested_on = "the CPU and an NVIDIA H200",
          .why_not_loaded = python_path_was_lost,
          .load = load_transformers,
          .file = "python/_skein_transformers.py"};
}

}  // namespace skein::sources
