// `workload-game frames|all EVENTS [linger]`: frames of a thousand events. With `all`, a fifth of
// those are allocations, frees, kernels and a request. With `linger`, it then prints a line and
// goes on at a hundred frames a second.
#include <skein/request.hpp>
#include <thread>

#include "live/clock.hpp"
#include "recorder/source.hpp"
#include "skein.hpp"

namespace {

using Mix = skein::bench::Mix<skein::bench::SkeinTracer>;

// A block lives for a thousand later ones, and the last thousand leak.
void allocate(int count) {
  static std::array<char, 1000> blocks;
  static size_t made = 0;
  SKEIN_ZONE("spawn");
  for (; count > 0; --count, ++made) {
    const char* block = &blocks[made % blocks.size()];
    if (made >= blocks.size()) SKEIN_FREE("entities", block);
    SKEIN_ALLOC("entities", block, 16 + made % 241);
  }
}

void launch(int count) {
  const skein::source::Queue queue = {{"Test", "device", 1}, "queue", 1};
  for (; count > 0; --count) {
    const skein::ScopedZone zone(SKEIN_ZONE_BEGIN("launch"));
    const int64_t start = skein::live::monotonic_ns();
    const skein::source::Work work = {&queue, count % 2 == 0 ? "shade" : "blur", start,
                                      skein::live::monotonic_ns(), zone.id()};
    skein_source_gpu_op(&work, skein::live::GpuOpKind::kernel, 0);
  }
}

void serve() {
  const skein::RequestTrace trace = skein::RequestTrace::begin("pathfinder");
  SKEIN_ACTIVITY(trace, SKEIN_REQUEST_START);
  SKEIN_ACTIVITY(trace, SKEIN_COMPUTE_START);
  launch(20);
  SKEIN_ACTIVITY(trace, SKEIN_COMPUTE_END);
  SKEIN_ACTIVITY(trace, SKEIN_REQUEST_END);
}

void play_frame(bool has_all_kinds, const char* level) {
  SKEIN_FRAME();
  SKEIN_ZONE("update", skein::arg("level", level));
  Mix(has_all_kinds ? 797 : 998).run();
  if (!has_all_kinds) return;
  allocate(80);
  serve();
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 3) return 2;
  const bool has_all_kinds = std::string_view(argv[1]) == "all";
  const uint64_t frames = std::strtoull(argv[2], nullptr, 10) / 1000;
  for (uint64_t i = 0; i < frames; ++i)
    play_frame(has_all_kinds, i == frames / 2 ? "boss" : "meadow");
  if (argc == 3) return 0;
  std::puts("lingering");
  std::fflush(stdout);
  for (;; std::this_thread::sleep_for(std::chrono::milliseconds(10)))
    play_frame(has_all_kinds, "meadow");
}
