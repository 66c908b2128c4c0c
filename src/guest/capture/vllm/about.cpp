#include "capture/table/sources.hpp"

namespace skein::sources {
namespace {

void load_vllm(const Loading& loading) {
  load_on_import(loading, "vllm",
                 "vllm.core.scheduler,vllm.v1.core.sched.scheduler,vllm.v1.worker.gpu_worker,"
                 "vllm.v1.worker.cpu_worker");
}

}  // namespace

SourceInfo about_vllm() {
  return {.id = live::SourceId::vllm,
          .name = "vllm",
          .title = "vLLM",
          .is_gpu = false,
          .tested_on = "a stand-in",
          .why_not_loaded = python_path_was_lost,
          .load = load_vllm,
          .file = "python/_skein_vllm.py"};
}

}  // namespace skein::sources
