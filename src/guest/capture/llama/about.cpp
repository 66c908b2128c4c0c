#include "capture/table/signs.hpp"
#include "capture/table/sources.hpp"

namespace skein::sources {
namespace {

// llama.cpp has no variable that loads a tool in all its builds.
void load_llama(const Loading& loading) {
  if (loading.is_required || command_mentions(loading.command, {"llama-server", "libllama.so"}) ||
      !find_program("llama-server").empty())
    loading.variables.preload(loading.library);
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
              "nothing showed beforehand that it would run llama-server; add --require llama",
          .is_missed_if_not_loaded = true,
          .load = load_llama};
}

}  // namespace skein::sources
