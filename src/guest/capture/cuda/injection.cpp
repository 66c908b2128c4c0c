// What CUDA's driver calls as it initialises. Neither that nor any callback may call into CUDA.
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
