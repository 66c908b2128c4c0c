#include "questions/memory/resident.hpp"

#include "model/values.hpp"

namespace skein::questions {
namespace {

TimeRange life_of(const Process& process, const TraceInfo& info) {
  return {std::clamp(process.start, info.start, info.end),
          std::clamp(process.end, info.start, info.end)};
}

}  // namespace

void ResidentGrowthBuilder::add(const Parcel& parcel, const Catalog& catalog) {
  constexpr Nanos least_life = 1'000'000'000;
  for (const CounterSample& sample : parcel.counters) {
    if (sample.process == 0 || sample.name != resident_counter) continue;
    const auto [start, end] = life_of(catalog.processes.at(sample.process), catalog.info);
    if (end - start < std::max(least_life, (catalog.info.end - catalog.info.start) / 2)) continue;
    const Nanos stretch = (sample.time - start) / ((end - start) / Nanos{stretches} + 1);
    levels_[sample.process].at(std::clamp<Nanos>(stretch, 0, stretches - 1)) =
        std::clamp<int64_t>(as_integer(sample.value).value_or(0), 0, INT64_MAX / 2);
  }
}

// The first stretches may be start-up, and in the last the process may let go of everything.
ResidentGrowth ResidentGrowthBuilder::finish(const Catalog& catalog) const {
  constexpr size_t first = 2;
  constexpr size_t last = stretches - 2;
  constexpr int64_t least_bytes = 32 << 20;
  ResidentGrowth largest;
  for (const auto& [key, levels] : levels_) {
    const int64_t gained = levels[last] - levels[first];
    bool is_steady = levels[first] > 0 && gained >= std::max(least_bytes, levels[last] / 5);
    for (size_t i = first; i < last; ++i)
      is_steady &= levels.at(i + 1) - levels.at(i) >= gained / 10;
    if (!is_steady || static_cast<uint64_t>(gained) <= largest.gained) continue;
    const Process& process = catalog.processes.at(key);
    const auto [start, end] = life_of(process, catalog.info);
    const Nanos length = (end - start) / Nanos{stretches};
    largest = {process.name, start + length * Nanos{first + 1}, start + length * Nanos{last + 1},
               static_cast<uint64_t>(gained), static_cast<uint64_t>(levels[last])};
    for (const Process& other : catalog.processes)
      largest.is_child |= other.pid == process.parent_pid;
  }
  return largest;
}

}  // namespace skein::questions
