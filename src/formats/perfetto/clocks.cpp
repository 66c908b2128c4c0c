#include "formats/perfetto/clocks.hpp"

#include "formats/perfetto/fields.hpp"
#include "formats/protobuf.hpp"

namespace skein::perfetto {
namespace {

// By the last snapshot before the time, or else the first.
uint64_t shifted(const std::map<uint64_t, uint64_t>& offsets, uint64_t time) {
  const auto later = offsets.upper_bound(time);
  return time + (later == offsets.begin() ? later : std::prev(later))->second;
}

}  // namespace

std::vector<ClockReading> readings_in(std::string_view snapshot) {
  constexpr size_t max_clocks = 16;
  std::vector<ClockReading> readings;
  for_each_field(snapshot, [&](const Field& clock) {
    if (clock.number != snapshot::clocks || readings.size() == max_clocks) return;
    readings.push_back({static_cast<uint32_t>(find_field(clock.bytes, snapshot::id).bits),
                        find_field(clock.bytes, snapshot::time).bits,
                        std::max<uint64_t>(find_field(clock.bytes, snapshot::unit).bits, 1),
                        find_field(clock.bytes, snapshot::is_incremental).bits != 0});
  });
  return readings;
}

void Clocks::add_snapshot(std::string_view snapshot) {
  if (const uint64_t primary = find_field(snapshot, snapshot::primary_clock).bits)
    trace_clock_ = static_cast<uint32_t>(primary);
  std::vector<ClockReading> readings = readings_in(snapshot);
  std::erase_if(readings, [](const ClockReading& reading) { return reading.is_private(); });
  for (const ClockReading& from : readings) {
    for (const ClockReading& to : readings) {
      constexpr size_t max_points = 10'000;
      if (from.id == to.id) continue;
      std::map<uint64_t, uint64_t>& points = offsets_[from.id][to.id];
      if (points.size() < max_points)
        points[from.time * from.unit] = to.time * to.unit - from.time * from.unit;
    }
  }
}

std::optional<Nanos> Clocks::convert(uint32_t clock, uint64_t time, int hops) const {
  if (clock == trace_clock_) return static_cast<Nanos>(time);
  const auto known = offsets_.find(clock);
  if (known == offsets_.end() || hops == 0) return std::nullopt;
  if (const auto direct = known->second.find(trace_clock_); direct != known->second.end())
    return static_cast<Nanos>(shifted(direct->second, time));
  int tries = 0;
  for (const auto& [other, points] : known->second) {
    if (++tries > 16) break;
    if (const std::optional<Nanos> converted = convert(other, shifted(points, time), hops - 1))
      return converted;
  }
  return std::nullopt;
}

}  // namespace skein::perfetto
