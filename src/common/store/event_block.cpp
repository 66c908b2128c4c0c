#include "store/event_block.hpp"

#include "store/columns.hpp"
#include "store/framing.hpp"

namespace skein::store {
namespace {

enum Section : uint64_t {
  checkpoint_section = 1,
  run_section,
  site_section,
  // These four are the nested zones, which an outline skips.
  zone_args_section,
  step_section,
  delay_section,
  overflow_section,
  // Parcel::tables() from here on.
  first_table_section = 16,
};

void check_time(Nanos time) {
  if (time <= -time_limit || time >= time_limit) throw Malformed("a time is out of range");
}

void check_times(const Parcel& parcel) {
  for_each(Parcel::tables(parcel), [](const auto& table) {
    for (const auto& row : table) {
      if constexpr (requires { row.time; }) check_time(row.time);
      if constexpr (requires { row.start; }) check_time(row.start);
      if constexpr (requires { row.end + 0; }) check_time(row.end);
      if constexpr (requires { row.duration; }) {
        check_time(row.duration < 0 ? time_limit : row.duration);
        check_time(row.end());
      }
    }
  });
}

}  // namespace

std::string BlockEncoder::encode(const Parcel& parcel) {
  steps_.clear();
  steps_.write_all(parcel);
  return encode(parcel, steps_.streams(), parcel.time_range(), {}, false);
}

std::string BlockEncoder::encode(const Draft& draft, bool hurry) {
  TimeRange range = draft.parcel.time_range();
  range.include(draft.zone_range);
  return encode(draft.parcel, draft.steps.streams(), range, draft.checkpoints, hurry);
}

std::string BlockEncoder::encode(const Parcel& parcel, const ZoneStreams& zones, TimeRange range,
                                 const std::vector<Checkpoint>& checkpoints, bool hurry) {
  std::string payload;
  const auto add = [&](uint64_t id, std::string_view bytes, Effort effort) {
    if (bytes.empty()) return;
    append_varint(payload, id);
    append_sized(payload, compressor_.compress(bytes, effort));
  };
  const auto add_table = [&](uint64_t id, const auto& rows) {
    if (!rows.empty()) add(id, encode_table(rows), hurry ? Effort::frequencies : Effort::repeats);
  };

  add_table(checkpoint_section, checkpoints);
  add_table(run_section, parcel.runs);
  if (!parcel.runs.empty()) {
    add_table(site_section, parcel.sites);
    add_table(zone_args_section, parcel.zone_args);

    const bool search = !hurry && compressor_.is_repetitive(zones.steps);
    add(step_section, zones.steps, search ? Effort::repeats : Effort::frequencies);
    add(delay_section, zones.delays, Effort::frequencies);
    add(overflow_section, zones.overflow, hurry ? Effort::frequencies : Effort::repeats);
  }
  uint64_t id = first_table_section;
  for_each(Parcel::tables(parcel), [&](const auto& rows) { add_table(id++, rows); });
  return frame_block(BlockKind::events, range, payload);
}

void BlockDecoder::decode(std::string_view payload, Feed::Detail detail, Parcel& parcel) {
  // The old zones are overwritten, which spares zeroing megabytes for each block.
  std::vector<Zone> old_zones = std::exchange(parcel.zones, {});
  parcel.clear();
  if (detail == Feed::Detail::all) parcel.zones = std::move(old_zones);
  checkpoints_.clear();
  steps_.clear();
  delays_.clear();
  overflow_.clear();
  allowance_ = max_block_size;

  uint64_t unknown = 0;
  for (ByteReader reader(payload); !reader.at_end();) {
    const uint64_t id = reader.varint();
    const std::string_view frame = reader.sized();
    if (detail == Feed::Detail::outline && id >= zone_args_section && id <= overflow_section)
      continue;
    if (!decode_section(id, frame, parcel)) ++unknown;
  }
  if (detail == Feed::Detail::all) decode_zones({steps_, delays_, overflow_}, parcel);
  check_times(parcel);
  if (unknown > 0) {
    parcel.findings.push_back({"unknown_section", unknown,
                               "The trace has kinds of events that a later release added, and "
                               "they were skipped; use a newer Skein."});
  }
}

void BlockDecoder::decode_state(std::string_view payload, Parcel& parcel) {
  parcel.clear();
  checkpoints_.clear();
  allowance_ = max_block_size;
  for (ByteReader reader(payload); !reader.at_end();) {
    const uint64_t id = reader.varint();
    const std::string_view frame = reader.sized();
    if (id == checkpoint_section ||
        (id >= first_table_section && id <= first_table_section + kind_of<Thread>()))
      decode_section(id, frame, parcel);
  }
  check_times(parcel);
}

bool BlockDecoder::decode_section(uint64_t id, std::string_view frame, Parcel& parcel) {
  bool known = false;
  const auto table = [&](uint64_t section, auto& rows) {
    if (id != section) return;
    decode_table(unpack(frame, table_), parcel.arena, rows);
    known = true;
  };
  const auto stream = [&](uint64_t section, std::string& bytes) {
    if (id != section) return;
    unpack(frame, bytes);
    known = true;
  };

  table(checkpoint_section, checkpoints_);
  table(run_section, parcel.runs);
  table(site_section, parcel.sites);
  table(zone_args_section, parcel.zone_args);
  stream(step_section, steps_);
  stream(delay_section, delays_);
  stream(overflow_section, overflow_);
  uint64_t section = first_table_section;
  for_each(Parcel::tables(parcel), [&](auto& rows) { table(section++, rows); });
  return known;
}

std::string_view BlockDecoder::unpack(std::string_view frame, std::string& into) {
  decompressor_.decompress(frame, allowance_, into);
  allowance_ -= into.size();
  return into;
}

}  // namespace skein::store
