// What CUDA's driver calls as it initialises. Neither that nor any callback may call into CUDA.
// The NVTX source calls the rest.
#include <cstdlib>

#include "capture/common/guard.hpp"
#include "capture/common/sudden_exit.hpp"
#include "capture/cuda/tracing.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): NVIDIA's name
extern "C" SKEIN_API int InitializeInjection() {
  using namespace skein;
  static std::once_flag once;
  capture::guarded([] {
    std::call_once(once, [] {
      if (!skein_detail_recording()) return;
      skein_source_reached(live::SourceId::cuda, live::SourceStage::loaded);
      const std::string problem = cuda::tracing().start();
      if (!problem.empty()) return capture::step_aside(live::SourceId::cuda, problem);
      const auto finish = [] { capture::guarded([] { cuda::tracing().finish(); }); };
      std::atexit(finish);
      capture::before_sudden_exit(finish);
    });
  });
  return 1;  // CUDA is to go on, whatever became of Skein
}

void skein_cuda_in_collective(const skein::cuda::Collective* collective) {
  skein::capture::guarded([&] { skein::cuda::Origins::enter_collective(collective); });
}

void skein_cuda_name_stream(void* stream, const char* name) {
  skein::capture::guarded(
      [&] { skein::cuda::tracing().streams().set_name(static_cast<CUstream>(stream), name); });
}
