#include "store/zone_codec.hpp"

#include <utility>
#include <vector>

#include "base/bytes.hpp"
#include "store/columns.hpp"

namespace skein::store {
namespace {

constexpr uint8_t end_step = 0;     // up to `long_form`, a step is a plain begin at site step - 1
constexpr uint8_t long_form = 255;  // the rest is in the overflow stream

enum Flag : uint64_t { began_earlier = 1, continues = 2, unfinished = 4, has_elided = 8 };

uint64_t flags_of(const Zone& zone) {
  return uint64_t{zone.began_earlier} * began_earlier | uint64_t{zone.continues} * continues |
         uint64_t{zone.unfinished} * unfinished | uint64_t{zone.elided != 0} * has_elided;
}

// Times and ids are unsigned here, so that their differences wrap and never overflow.
class Encoder {
 public:
  Encoder(ZoneStreams& streams, size_t zones) : overflow_(streams.overflow) {
    streams.steps.resize(2 * zones);
    streams.delays.resize(2 * zones);
    overflow_.clear();
    steps_ = streams.steps.data();
    delays_ = streams.delays.data();
  }

  void run(std::span<const Zone> zones) {
    // Locals, since a store through char* makes the compiler reload every member.
    char* steps = steps_;
    char* delays = delays_;
    uint64_t now = 0;
    uint64_t next_id = 0;
    const auto step = [&](uint8_t code, uint64_t time) {
      const uint64_t delay = time - std::exchange(now, time);
      *steps++ = static_cast<char>(code);
      *delays++ = static_cast<char>(std::min<uint64_t>(delay, long_form));
      if (delay >= long_form) append_varint(overflow_, delay - long_form);
    };

    ends_.resize(std::max(ends_.size(), zones.size()));
    Nanos* const ends = ends_.data();
    size_t depth = 0;
    for (const Zone& zone : zones) {
      while (depth > zone.depth) step(end_step, ends[--depth]);
      const bool is_plain =
          zone.site + 1 < long_form && zone.id == next_id && (zone.args | flags_of(zone)) == 0;
      if (!is_plain) describe(zone, next_id);
      step(is_plain ? static_cast<uint8_t>(zone.site + 1) : long_form, zone.start);
      ends[depth++] = zone.end();
      next_id = zone.id + 1;
    }
    while (depth > 0) step(end_step, ends[--depth]);
    steps_ = steps;
    delays_ = delays;
  }

 private:
  void describe(const Zone& zone, uint64_t next_id) {
    append_varint(overflow_, zone.site);
    append_varint(overflow_, flags_of(zone));
    append_varint(overflow_, zigzag(zone.id - next_id));
    append_varint(overflow_, zone.args == 0 ? 0 : 1 + zigzag(uint64_t{zone.args} - last_args_));
    if (zone.args != 0) last_args_ = zone.args;
    if (zone.elided != 0) append_varint(overflow_, zone.elided);
  }

  char* steps_;
  char* delays_;
  std::string& overflow_;
  uint64_t last_args_ = 0;
  std::vector<Nanos> ends_;  // of the open zones
};

class Decoder {
 public:
  Decoder(const ZoneStreams& streams, const Batch& batch)
      : steps_(streams.steps),
        delays_(streams.delays),
        overflow_(streams.overflow),
        batch_(batch) {}

  void run(std::span<Zone> zones) {
    const std::string_view steps = steps_.take(2 * zones.size());
    const std::string_view delays = delays_.take(2 * zones.size());
    const size_t site_count = batch_.sites.size();
    open_.resize(std::max(open_.size(), zones.size()));
    Zone** const open = open_.data();
    uint32_t depth = 0;
    size_t begun = 0;
    uint64_t now = 0;
    uint64_t next_id = 0;

    for (size_t i = 0; i < steps.size(); ++i) {
      const auto step = static_cast<uint8_t>(steps[i]);
      if (step == end_step) {
        if (depth == 0) throw Malformed("an end without a begin");
        Zone& zone = *open[--depth];
        now += delay(delays[i]);
        zone.duration = static_cast<Nanos>(now - zone.start);
        if (zone.duration < 0) throw Malformed("a zone ends before it begins");
        continue;
      }
      if (begun == zones.size()) throw Malformed("more begins than zones");
      Zone& zone = zones[begun++];
      zone = {.id = next_id, .site = step - 1U, .depth = depth};
      if (step == long_form) read_description(zone);
      if (zone.site >= site_count) throw Malformed("a zone at an unknown site");
      now += delay(delays[i]);
      zone.start = static_cast<Nanos>(now);
      open[depth++] = &zone;
      next_id = zone.id + 1;
    }
  }

 private:
  uint64_t delay(char byte) {
    const uint64_t value = static_cast<uint8_t>(byte);
    return value < long_form ? value : value + overflow_.varint();
  }

  void read_description(Zone& zone) {
    zone.site = static_cast<uint32_t>(overflow_.varint());
    const uint64_t flags = overflow_.varint();
    zone.began_earlier = (flags & began_earlier) != 0;
    zone.continues = (flags & continues) != 0;
    zone.unfinished = (flags & unfinished) != 0;
    zone.id += unzigzag(overflow_.varint());
    if (const uint64_t args = overflow_.varint(); args != 0) {
      last_args_ += unzigzag(args - 1);
      if (last_args_ > batch_.zone_args.size()) throw Malformed("a zone with unknown arguments");
      zone.args = static_cast<uint32_t>(last_args_);
    }
    if ((flags & has_elided) != 0) zone.elided = static_cast<Nanos>(overflow_.varint());
  }

  ByteReader steps_;
  ByteReader delays_;
  ByteReader overflow_;
  const Batch& batch_;
  uint64_t last_args_ = 0;
  std::vector<Zone*> open_;
};

}  // namespace

void encode_zones(const Batch& batch, ZoneStreams& streams) {
  Encoder encoder(streams, batch.zones.size());
  batch.for_each_run([&](Key /*thread*/, std::span<const Zone> zones) { encoder.run(zones); });
}

void decode_zones(const ZoneStreams& streams, Batch& batch) {
  uint64_t count = 0;
  for (const ZoneRun& run : batch.runs) count += run.count;
  if (count > max_rows || 2 * count != streams.steps.size()) {
    throw Malformed("the runs and the zones disagree");
  }
  batch.zones.resize(count);
  Decoder decoder(streams, batch);
  batch.for_each_run([&](Key /*thread*/, std::span<Zone> zones) { decoder.run(zones); });
}

}  // namespace skein::store
