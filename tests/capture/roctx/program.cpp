// With any argument, it also uses the calls of the newer library.
#include <cinttypes>
#include <cstdio>
#include <thread>

#include "roctx.hpp"

int main(int argc, char** /*argv*/) {
  std::printf("%d", roctxRangePushA("step"));
  std::printf(" %d", roctxRangePushA("forward"));
  std::printf(" %d", roctxRangePop());
  const uint64_t load = roctxRangeStartA("load");
  std::jthread([&] { roctxRangeStop(load); }).join();
  if (argc > 1) {
    roctxNameOsThread("rank 0");
    roctxProfilerPause(0);
    roctxMarkA("unseen");
    roctxRangePushA("unseen");
    roctxProfilerResume(0);
    roctxRangePop();
  }
  roctxMarkA("checkpoint");
  std::printf(" %d %" PRIu64 "\n", roctxRangePop(), load);
}
