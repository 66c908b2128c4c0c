#include "timeline/placement.hpp"

#include <cstdlib>
#include <functional>

#include "base/tuple.hpp"
#include "live/meetings.hpp"
#include "model/vocabulary.hpp"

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
  if constexpr (requires { row.waiter; }) {
    move(row.waiter, key_offset);
    move(row.awaited, key_offset);
  }
}

void move_ids(auto& row, EventId id_offset) {
  if constexpr (requires { row.id; }) move(row.id, id_offset);
  if constexpr (requires { row.launch_id; }) move(row.launch_id, id_offset);
  if constexpr (requires { row.capture_id; }) move(row.capture_id, id_offset);
  if constexpr (requires { row.from_id; }) {
    // A meeting point is the same in every file.
    for (EventId* end : {&row.from_id, &row.to_id})
      move(*end, live::is_meeting_point(*end) ? 0 : id_offset);
  }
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

void Placement::apply(Parcel& parcel) const {
  if (key_offset == 0) return;
  for (ZoneRun& run : parcel.runs) move(run.thread, key_offset);
  for (Zone& zone : parcel.zones) {
    move(zone.id, id_offset);
    zone.start += time_offset;
  }
  for_each(Parcel::tables(parcel), [&]<class Row>(std::vector<Row>& table) {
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

Placer::Identity Placer::identify(Feed& feed) {
  Identity identity = {.feed = &feed};
  feed.read(Feed::Detail::outline, [&](Parcel& parcel, double /*done*/) {
    if (!parcel.info.empty()) identity.info = parcel.info.back();
    for (const Process& process : parcel.processes) {
      if (!identity.rank) identity.rank = rank_of(process);
    }
  });
  return identity;
}

Placement Placer::place(Feed& feed) {
  const Identity identity = identify(feed);
  const TraceInfo& info = identity.info;
  Placement placement;
  if (alignments.empty()) {
    first_ = identity;
    alignments.push_back({info.host, identity.rank, "reference", 0, 0});
  } else {
    // Triton's file has neither host nor date, and is on the clock of whatever it is merged with.
    if (!first_.info.has_date() && first_.info.host.empty() && !first_.rank) first_ = identity;
    placement.time_offset = alignments.emplace_back(align(identity)).offset;
    placement.key_offset =
        scattered(std::to_string(alignments.size()) + ":" + std::to_string(id_limit_)) | 1;
    placement.device_offset = info.host == first_.info.host ? 0 : scattered(info.host);
    placement.id_offset = id_limit_;
  }
  id_limit_ += info.id_limit;
  return placement;
}

Alignment Placer::align(const Identity& other) {
  // Within one boot the offset to the wall clock hardly changes, and the clocks are the same.
  constexpr Nanos same_boot = 1'000'000'000;
  const TraceInfo& info = other.info;
  const Nanos difference = info.unix_offset - first_.info.unix_offset;
  Alignment alignment = {info.host, other.rank, "nothing"};
  if (info.has_date() && first_.info.has_date()) {
    const bool is_near = info.host == first_.info.host && std::abs(difference) <= same_boot;
    if (is_near && !info.host.empty()) return {info.host, other.rank, "same_clock", 0, 0};
    alignment.method = "wall_clock";
    alignment.offset = difference;
  }
  if (!other.rank || !first_.rank || other.rank == first_.rank) return alignment;

  if (!first_rendezvous_) first_rendezvous_ = rendezvous_in(*first_.feed);
  const std::optional<Fit> fit =
      fit_clocks(*first_rendezvous_, rendezvous_in(*other.feed), alignment.offset);
  return fit ? Alignment{info.host, other.rank, "collectives", fit->offset, fit->error} : alignment;
}

}  // namespace skein::timeline
