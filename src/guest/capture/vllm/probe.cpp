#include "capture/probe/python.hpp"

namespace skein::probe {

// A server needs a model, so this tries only whether the adapter finds the methods that it wraps.
void vllm() {
  run_python("vLLM", "vllm", R"(
import vllm.v1.core.sched.scheduler, vllm.v1.worker.gpu_worker, _skein_vllm
_skein_vllm.adapter.report_trial()
)");
}

}  // namespace skein::probe
