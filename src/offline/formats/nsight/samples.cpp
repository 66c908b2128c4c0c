// The samples of running threads.
#include "formats/nsight/reading.hpp"

namespace skein::nsight {
namespace {

const std::string samples_table = "COMPOSITE_EVENTS";

// The file states a period in cycles or in nanoseconds, and not which. But a thread that runs on
// has its samples one period apart, and no two are much closer.
Nanos sampling_period(Tables& tables) {
  std::unordered_map<int64_t, Nanos> last_times;
  std::vector<Nanos> gaps;
  tables.read(samples_table, {"globalTid", "start", "cpuCycles"},
              "WHERE cpuCycles IS NOT 0 LIMIT 100000", [&](Row row) {
                const Nanos time = row.integer(1);
                if (!is_valid_span(time, 0)) return;
                const auto [last, is_new] = last_times.try_emplace(row.integer(0), time);
                if (time > last->second) gaps.push_back(time - last->second);
                last->second = time;
              });
  constexpr Nanos usual = 1'000'000;
  constexpr Nanos longest = 10'000'000;  // nsys takes at least 100 samples a second
  std::erase_if(gaps, [&](Nanos gap) { return gap > longest + longest / 2; });
  if (gaps.empty()) return usual;
  std::ranges::sort(gaps);
  const Nanos shortest = gaps[gaps.size() / 20];
  return gaps[(std::ranges::upper_bound(gaps, shortest + shortest / 2) - gaps.begin()) / 2];
}

}  // namespace

void read_samples(Reading& reading) {
  CallChains chains("SAMPLING_CALLCHAINS", reading.tables, reading.strings, reading.import);
  const Nanos period = sampling_period(reading.tables);
  reading.tables.read(samples_table, {"id", "start", "globalTid", "cpuCycles"}, [&](Row row) {
    const int64_t thread = row.integer(2);
    StackId stack = chains[row.integer(0)];
    if (row.integer(3) == 0) return reading.waits.add_stack(thread, row.integer(1), stack);
    if (stack == StackId{})
      stack = reading.import.add_frame({}, {.function = std::string(unknown_callers)});
    reading.import.add(CpuSample{reading.entities.process(thread), Entities::tid_in(thread),
                                 reading.entities.thread_name(thread, reading.strings),
                                 row.integer(1), period, stack});
  });
}

}  // namespace skein::nsight
