// `skein record -o TRACE -- workload-replay TRACE THREADS ZONES CORES`: stops its collector, and
// records that many zones of the mix in all. It then does the collector's work on those buffers,
// and prints the nanoseconds of wall time and of CPU time that it took.
#include <fcntl.h>

#include <csignal>
#include <ctime>

#include "live/clock.hpp"
#include "skein.hpp"
#include "store/live/crew.hpp"
#include "store/live/mapping.hpp"
#include "store/live_location.hpp"

namespace {

using namespace skein;

void replay(live::Buffers& buffers, size_t cores, uint64_t zones, bool is_shown) {
  const live::Header& header = buffers.header;
  const live::Calibration calibration = header.calibrations[header.calibration_index % 2];
  const store::TickMap clock = {calibration, calibration.ns_per_tick};
  const File file = File::temporary();
  std::mutex mutex;
  uint64_t stored = 0;
  const auto write = [&](store::ParcelBuilder& builder, store::BlockEncoder& encoder) {
    const std::string block = encoder.encode(builder, true);
    const std::scoped_lock lock(mutex);
    file.write(block);
    stored += builder.new_zones;
  };
  store::BlockEncoder encoder;
  store::LiveDecoder decoder(buffers, [&](auto& builder) { write(builder, encoder); });
  store::Crew crew(buffers.sites, cores, write);

  const Nanos start = live::monotonic_ns();
  const std::clock_t cpu_before = std::clock();
  const store::LiveView view = view_buffers(buffers, header.chunk_count, store::Viewer::collector);
  decoder.meet(view, clock);
  crew.catch_up(decoder, view, clock);
  decoder.decode(view, clock);
  decoder.flush();
  if (is_shown && stored == zones) {
    std::printf("%ld %ld\n", live::monotonic_ns() - start,
                (std::clock() - cpu_before) * (1'000'000'000 / CLOCKS_PER_SEC));
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 5) return 2;
  const uint64_t threads = std::stoull(argv[2]);
  const uint64_t each = std::stoull(argv[3]) / threads;
  const store::LiveMapping buffers(
      store::open_live_buffers(File::open(argv[1], O_RDONLY), O_RDONLY));
  const pid_t collector = buffers->header.collector_pid;
  SKEIN_MARK("joined");
  kill(collector, SIGSTOP);
  {
    std::vector<std::jthread> all;
    all.reserve(threads);
    while (all.size() < threads)
      all.emplace_back([&] { bench::Mix<bench::SkeinTracer>(each).run(); });
  }
  // The first time maps the pages, which a collector does only once.
  for (const bool is_shown : {false, true})
    replay(*buffers, std::stoull(argv[4]), each * threads, is_shown);
  kill(collector, SIGCONT);
}
