#include "timeline/placement.hpp"

#include <cstdlib>
#include <functional>

#include "base/tuple.hpp"

namespace skein::timeline {
namespace {

// Zero stays zero, since it means none.
void move(uint64_t& key_or_id, uint64_t offset) {
  if (key_or_id != 0) key_or_id += offset;
}

// Scattered, so that traces which were themselves merged from others do not collide.
Key scattered(std::string_view text) {
  return std::hash<std::string_view>()(text);
}

void move_keys(auto& row, Key key_offset, Key device_offset) {
  constexpr bool is_device = std::is_same_v<decltype(row), Device&>;
  if constexpr (requires { row.key; }) move(row.key, is_device ? device_offset : key_offset);
  if constexpr (requires { row.device; }) move(row.device, device_offset);
  if constexpr (requires { row.process; }) move(row.process, key_offset);
  if constexpr (requires { row.thread; }) move(row.thread, key_offset);
  if constexpr (requires { row.queue; }) move(row.queue, key_offset);
  if constexpr (requires { row.host + 1; }) move(row.host, key_offset);
  if constexpr (requires { row.parent; }) move(row.parent, key_offset);
  if constexpr (requires { row.symbol; }) move(row.symbol, key_offset);
  if constexpr (requires { row.issuer; }) move(row.issuer, key_offset);
}

void move_ids(auto& row, EventId id_offset) {
  if constexpr (requires { row.id; }) move(row.id, id_offset);
  if constexpr (requires { row.launch_id; }) move(row.launch_id, id_offset);
  if constexpr (requires { row.from_id; }) move(row.from_id, id_offset);
  if constexpr (requires { row.to_id; }) move(row.to_id, id_offset);
  if constexpr (requires { row.request_id; }) move(row.request_id, id_offset);
  if constexpr (requires { row.parent_id; }) move(row.parent_id, id_offset);
  if constexpr (requires { row.batch_id; }) move(row.batch_id, id_offset);
  if constexpr (requires { row.zone_id; }) move(row.zone_id, id_offset);
}

void move_in_time(auto& row, Nanos time_offset) {
  if constexpr (requires { row.time; }) row.time += time_offset;
  if constexpr (requires { row.start; }) row.start += time_offset;
  if constexpr (requires { row.end += 0; }) row.end += time_offset;
}

}  // namespace

void Placement::apply(Batch& batch) const {
  if (key_offset == 0) return;
  for (ZoneRun& run : batch.runs) move(run.thread, key_offset);
  for (Zone& zone : batch.zones) {
    move(zone.id, id_offset);
    zone.start += time_offset;
  }
  for_each(Batch::tables(batch), [&]<class Row>(std::vector<Row>& table) {
    // Their keys are hashes.
    if (std::is_same_v<Row, Module> || std::is_same_v<Row, Frame> || std::is_same_v<Row, Stack>)
      return;
    for (auto& row : table) {
      move_keys(row, key_offset, device_offset);
      move_ids(row, id_offset);
      move_in_time(row, time_offset);
    }
  });
}

Placement Placer::place(const TraceInfo& info) {
  Placement placement;
  if (placed_++ == 0) {
    first_ = info;
  } else {
    // Triton's file has neither host nor date, and is on the clock of whatever it is merged with.
    if (first_.unix_offset == 0 && first_.host.empty()) first_ = info;
    placement.key_offset = scattered(std::to_string(placed_) + ":" + std::to_string(id_limit_)) | 1;
    placement.device_offset = info.host == first_.host ? 0 : scattered(info.host);
    placement.id_offset = id_limit_;

    // Within one boot the offset to the wall clock hardly changes, and the clocks are the same.
    constexpr Nanos same_boot = 1'000'000'000;
    const Nanos difference = info.unix_offset - first_.unix_offset;
    const bool is_known = info.unix_offset != 0 && first_.unix_offset != 0;
    if (is_known && (info.host != first_.host || std::abs(difference) > same_boot)) {
      placement.time_offset = difference;
      ++foreign_clocks_;
    }
  }
  id_limit_ += info.id_limit;
  return placement;
}

}  // namespace skein::timeline
