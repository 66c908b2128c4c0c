#include "capture/table/sources.hpp"

namespace skein::sources {
namespace {

// ggml loads the library that this names, to ask whether it is a backend for this machine.
void load_llama(const Loading& loading) {
  loading.variables.set_if_free("GGML_BACKEND_PATH", loading.library);
}

}  // namespace

SourceInfo about_llama() {
  return {.id = live::SourceId::llama,
          .name = "llama",
          .title = "llama.cpp",
          .is_gpu = false,
          .tested_on = "llama-server on the CPU",
          .telltales = "libllama-common",
          .why_not_loaded =
              "the program lacked the GGML_BACKEND_PATH that `skein record` sets; unset that "
              "variable, and put a backend of your own beside the program instead",
          .is_missed_if_not_loaded = true,
          .load = load_llama};
}

}  // namespace skein::sources
