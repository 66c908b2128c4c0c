#include "formats/perfetto/clocks.hpp"

#include <algorithm>

#include "formats/intake.hpp"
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

// A round is four snapshots, taken here and on the host in turn. Each of the inner two is taken to
// lie midway between its neighbours.
void Clocks::add_exchanges(std::string_view sync) {
  constexpr double between_rounds = 30e9;
  const auto since_boot = [](std::string_view snapshot) {
    const std::vector<ClockReading> readings = readings_in(snapshot);
    const auto found = std::ranges::find(readings, snapshot::boottime, &ClockReading::id);
    return found != readings.end() ? found->time : 0;
  };
  std::pair<uint64_t, uint64_t> last;
  uint64_t first_lead = 0;
  double sum = 0;  // of what later leads differ by, since a double would round the leads
  int rounds = 0;
  for_each_field(sync, [&](const Field& exchange) {
    if (exchange.number != clock_sync::exchanges) return;
    const std::string_view own = find_field(exchange.bytes, clock_sync::remote).bytes;
    add_snapshot(own);
    const uint64_t here = since_boot(own);
    const uint64_t host = since_boot(find_field(exchange.bytes, clock_sync::host).bytes);
    const auto [here_before, host_before] = std::exchange(last, {here, host});
    if (here_before == 0 || static_cast<double>(here - here_before) >= between_rounds) return;
    const uint64_t lead = here - host_before - (here - here_before + host - host_before) / 4;
    if (rounds++ == 0) first_lead = lead;
    sum += std::clamp(static_cast<double>(static_cast<int64_t>(lead - first_lead)), -1e15, 1e15);
    meeting_.emplace(host + first_lead + static_cast<int64_t>(sum / rounds), host);
  });
}

std::optional<Nanos> Clocks::shift_to(const Clocks& host) const {
  const uint32_t clock = meeting_ ? snapshot::boottime : snapshot::realtime;
  const std::optional<Nanos> here = to_trace(clock, meeting_ ? meeting_->first : 0);
  const std::optional<Nanos> there = host.to_trace(clock, meeting_ ? meeting_->second : 0);
  if (!here || !there || !is_valid_span(*here, 0) || !is_valid_span(*there, 0)) return std::nullopt;
  return is_valid_span(*there - *here, 0) ? std::optional(*there - *here) : std::nullopt;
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
