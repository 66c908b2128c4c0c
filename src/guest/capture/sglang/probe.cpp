#include "capture/probe/python.hpp"

namespace skein::probe {

// A server needs a model, so this tries only whether the adapter finds the methods that it wraps.
void sglang() {
  run_python("SGLang", "sglang", R"(
import sglang.srt.managers.scheduler, _skein_sglang
_skein_sglang.adapter.report_trial()
)");
}

}  // namespace skein::probe
