// Records an odd shape of trace: `threads COUNT` that each live briefly, or one zone that is given
// `arguments COUNT` times.
#include <skein/skein.hpp>
#include <string>
#include <thread>

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const uint64_t count = std::stoull(argv[2]);
  if (std::string(argv[1]) == "threads") {
    for (uint64_t i = 0; i < count; ++i) std::thread([] { SKEIN_ZONE("task"); }).join();
    return 0;
  }
  const skein::ScopedZone zone(SKEIN_ZONE_BEGIN("batch"));
  for (uint64_t i = 0; i < count; ++i)
    SKEIN_ZONE_ARGS(zone.id(), skein::arg(("key " + std::to_string(i % 250)).c_str(), i));
}
