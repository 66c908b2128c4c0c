#include "index/portion_codec.hpp"

#include <utility>

#include "base/packed_column.hpp"
#include "index/image.hpp"

namespace skein::index {
namespace {

// Nested zones are the bulk of a trace, so they alone are packed member by member.
static_assert(member_count<Zone>() == 13, "a new member needs a column in both functions below");

enum ZoneFlag : uint8_t {
  began_earlier = 1,
  continues = 2,
  unfinished = 4,
  referenced = 8,
  has_args = 16
};

void pack_zones(std::span<const Zone> zones, TextBuffer& out) {
  uint64_t id = zones[0].id - 1;
  uint64_t start = zones[0].start;
  out += bytes_of(id);
  out += bytes_of(start);
  pack_column(zones, out,
              [&](const Zone& zone) { return zigzag(zone.id - std::exchange(id, zone.id)); });
  pack_column(zones, out, [&](const Zone& zone) {
    return zigzag(zone.start - std::exchange(start, zone.start));
  });
  pack_column(zones, out, [](const Zone& zone) { return zone.duration; });
  pack_column(zones, out, [](const Zone& zone) { return zone.elided; });
  pack_column(zones, out, [](const Zone& zone) { return zone.self; });
  pack_column(zones, out, [](const Zone& zone) {
    return zone.parent == 0 ? 0 : zigzag(zone.id - zone.parent) + 1;
  });
  pack_column(zones, out, [](const Zone& zone) { return zone.site; });
  pack_column(zones, out, [](const Zone& zone) { return zone.depth; });
  pack_column(zones, out, [](const Zone& zone) {
    return (zone.began_earlier ? began_earlier : 0) | (zone.continues ? continues : 0) |
           (zone.unfinished ? unfinished : 0) | (zone.referenced ? referenced : 0) |
           (zone.args != 0 ? has_args : 0);
  });
}

// Zones that have arguments are numbered on from `last_args`.
void unpack_zones(ByteReader& in, std::span<Zone> zones, unsigned members, uint32_t& last_args) {
  auto id = in.plain<uint64_t>();
  auto start = in.plain<uint64_t>();
  const auto unpack = [&](ZoneMembers member, auto set) {
    (members & member) != 0 ? unpack_column(in, zones, set) : skip_column(in, zones.size());
  };
  unpack(zone_ids, [id](Zone& zone, uint64_t step) mutable { zone.id = id += unzigzag(step); });
  unpack(zone_starts, [start](Zone& zone, uint64_t step) mutable {
    zone.start = static_cast<Nanos>(start += unzigzag(step));
  });
  unpack(zone_durations, [](Zone& zone, Nanos time) { zone.duration = time; });
  unpack(zone_nesting, [](Zone& zone, Nanos time) { zone.elided = time; });
  unpack(zone_nesting, [](Zone& zone, Nanos time) { zone.self = time; });
  unpack(zone_nesting, [](Zone& zone, uint64_t back) {
    zone.parent = back == 0 ? 0 : zone.id - unzigzag(back - 1);
  });
  unpack_column(in, zones,
                [](Zone& zone, uint64_t site) { zone.site = static_cast<uint32_t>(site); });
  unpack(zone_nesting,
         [](Zone& zone, uint64_t depth) { zone.depth = static_cast<uint32_t>(depth); });
  unpack_column(in, zones, [&](Zone& zone, uint64_t flags) {
    if (flags == 0) return;
    zone.began_earlier = (flags & began_earlier) != 0;
    zone.continues = (flags & continues) != 0;
    zone.unfinished = (flags & unfinished) != 0;
    zone.referenced = (flags & referenced) != 0;
    if ((flags & has_args) != 0) zone.args = ++last_args;
  });
}

void encode_zones(const tables::Portion& portion, TextBuffer& out) {
  ImageWriter image(out);
  const std::span<const Zone> zones = portion.rows<Zone>();
  image.put(portion.resumes_run);
  image.put(portion.runs);
  image.put(zones.size());
  for (size_t first = 0; first < zones.size(); first += most_packed)
    pack_zones(zones.subspan(first, std::min(most_packed, zones.size() - first)), out);
  out += std::string(packed_slack, '\0');
  if (portion.parcel->zone_args.empty()) return;
  for (const Zone& zone : zones) {
    if (zone.args != 0) image.put(portion.parcel->args_of(zone));
  }
}

void decode_zones(ByteReader& in, Parcel& parcel, unsigned members) {
  ImageReader image(in, parcel.arena);
  const bool resumes_run = image.get<bool>() && !parcel.runs.empty();
  const auto runs = image.get<std::vector<ZoneRun>>();
  if (resumes_run) parcel.runs.back().count += runs[0].count;
  parcel.runs.insert(parcel.runs.end(), runs.begin() + (resumes_run ? 1 : 0), runs.end());
  auto last_args = static_cast<uint32_t>(parcel.zone_args.size());
  for (auto left = image.get<size_t>(); left > 0;) {
    const size_t count = std::min(most_packed, left);
    parcel.zones.resize(parcel.zones.size() + count);
    unpack_zones(in, std::span(parcel.zones).last(count), members, last_args);
    left -= count;
  }
  in.take(packed_slack);
  while (parcel.zone_args.size() < last_args)
    parcel.zone_args.push_back((members & zone_args) != 0 ? image.get<Args>() : Args());
}

}  // namespace

void encode_portion(const tables::Portion& portion, TextBuffer& out) {
  Parcel::with_kind(*portion.parcel, portion.kind, [&]<class Row>(const std::vector<Row>& rows) {
    if constexpr (std::is_same_v<Row, Zone>) {
      encode_zones(portion, out);
    } else {
      ImageWriter(out).put(std::span(rows).subspan(portion.first, portion.count));
    }
  });
}

void decode_portion(size_t kind, std::string_view bytes, Parcel& parcel, unsigned members) {
  ByteReader in(bytes);
  Parcel::with_kind(parcel, kind, [&]<class Row>(std::vector<Row>& rows) {
    if constexpr (std::is_same_v<Row, Zone>) {
      decode_zones(in, parcel, members);
    } else {
      ImageReader(in, parcel.arena).get(rows);
    }
  });
}

}  // namespace skein::index
