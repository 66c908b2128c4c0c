#include "capture/table/sources.hpp"

namespace skein::sources {
namespace {

void load_sglang(const Loading& loading) {
  load_on_import(loading, "sglang", "sglang.srt.managers.scheduler");
}

}  // namespace

SourceInfo about_sglang() {
  return {.id = live::SourceId::sglang,
          .name = "sglang",
          .title = "SGLang",
          .is_gpu = false,
          .tested_on = "a stand-in",
          .why_not_loaded = python_path_was_lost,
          .load = load_sglang,
          .file = "python/_skein_sglang.py"};
}

}  // namespace skein::sources
