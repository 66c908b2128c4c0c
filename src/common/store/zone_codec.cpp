#include "store/zone_codec.hpp"

#include <utility>
#include <vector>

#include "base/bytes.hpp"
#include "store/columns.hpp"

namespace skein::store {
namespace {

// Below the site, in the first number of a long begin.
enum BeginFlag : uint64_t { began_earlier = 1, has_id_jump = 2 };
constexpr int begin_flag_bits = 2;

enum EndFlag : uint64_t { continues = 1, unfinished = 2, has_args = 4, has_elided = 8 };

constexpr uint64_t flag_if(bool condition, uint64_t flag) {
  return condition ? flag : 0;
}

class Decoder {
 public:
  Decoder(const ZoneStreams& streams, const Parcel& parcel)
      : steps_(streams.steps),
        delays_(streams.delays),
        overflow_(streams.overflow),
        parcel_(parcel) {}

  void run(std::span<Zone> zones) {
    const std::string_view steps = steps_.take(2 * zones.size());
    const std::string_view delays = delays_.take(2 * zones.size());
    // The first of the open zones stands above the outermost.
    Zone root;
    open_.resize(std::max(open_.size(), zones.size() + 2));
    open_[0] = &root;
    Position position = {zones.data(), open_.data()};
    for (size_t i = 0; i < steps.size(); ++i) {
      i = take_plain_steps(steps, delays, i, zones, position);
      if (i < steps.size()) take_step(static_cast<uint8_t>(steps[i]), delays[i], zones, position);
    }
  }

 private:
  struct Position {
    Zone* next;
    Zone** innermost;  // in open_
    uint64_t now = 0;
    uint64_t next_id = 0;
  };

  // Returns the first step that it leaves. Whether a zone begins or ends is as good as random, so
  // each step does both, and whichever was wrong is overwritten by a later step.
  size_t take_plain_steps(std::string_view steps, std::string_view delays, size_t i,
                          std::span<Zone> zones, Position& position) {
    const size_t last_plain = std::min<size_t>(parcel_.sites.size(), long_end_step - 1);
    Zone* const end = zones.data() + zones.size();
    Zone** const root = open_.data();
    auto [next, innermost, now, next_id] = position;
    for (; i < steps.size() && next != end; ++i) {
      const auto step = static_cast<uint8_t>(steps[i]);
      const auto depth = static_cast<uint32_t>(innermost - root);
      if (step > last_plain || step + depth == 0) break;
      now += delay(delays[i]);
      const auto duration = static_cast<Nanos>(now - (*innermost)->start);
      if (duration < 0 && step == plain_end_step) throw Malformed("a zone ends before it begins");
      (*innermost)->duration = duration;
      __builtin_prefetch(next + std::min<ptrdiff_t>(24, end - next), 1);
      *next = {.id = next_id, .start = static_cast<Nanos>(now), .site = step - 1U, .depth = depth};
      innermost[1] = next;
      const ptrdiff_t begins = (step + 255) >> 8;
      next += begins;
      next_id += begins;
      innermost += 2 * begins - 1;
    }
    position = {next, innermost, now, next_id};
    return i;
  }

  void take_step(uint8_t step, char delay_byte, std::span<Zone> zones, Position& position) {
    const auto depth = static_cast<uint32_t>(position.innermost - open_.data());
    if (step == plain_end_step || step == long_end_step) {
      if (depth == 0) throw Malformed("an end without a begin");
      Zone& zone = **position.innermost--;
      if (step == long_end_step) read_long_end(zone);
      position.now += delay(delay_byte);
      zone.duration = static_cast<Nanos>(position.now - zone.start);
      if (zone.duration < 0) throw Malformed("a zone ends before it begins");
      return;
    }
    if (position.next == zones.data() + zones.size()) throw Malformed("more begins than zones");
    Zone& zone = *position.next++ = {.id = position.next_id, .site = step - 1U, .depth = depth};
    if (step == long_begin_step) read_long_begin(zone);
    if (zone.site >= parcel_.sites.size()) throw Malformed("a zone at an unknown site");
    position.now += delay(delay_byte);
    zone.start = static_cast<Nanos>(position.now);
    *++position.innermost = &zone;
    position.next_id = zone.id + 1;
  }

  uint64_t delay(char byte) {
    const uint64_t value = static_cast<uint8_t>(byte);
    return value < long_delay ? value : value + overflow_.varint();
  }

  void read_long_begin(Zone& zone) {
    const uint64_t first = overflow_.varint();
    zone.site = static_cast<uint32_t>(first >> begin_flag_bits);
    zone.began_earlier = (first & began_earlier) != 0;
    if ((first & has_id_jump) != 0) zone.id += unzigzag(overflow_.varint());
  }

  void read_long_end(Zone& zone) {
    const uint64_t flags = overflow_.varint();
    zone.continues = (flags & continues) != 0;
    zone.unfinished = (flags & unfinished) != 0;
    if ((flags & has_args) != 0) {
      last_args_ += unzigzag(overflow_.varint());
      if (last_args_ > parcel_.zone_args.size()) throw Malformed("a zone with unknown arguments");
      zone.args = static_cast<uint32_t>(last_args_);
    }
    if ((flags & has_elided) != 0) zone.elided = static_cast<Nanos>(overflow_.varint());
  }

  ByteReader steps_;
  ByteReader delays_;
  ByteReader overflow_;
  const Parcel& parcel_;
  uint64_t last_args_ = 0;
  std::vector<Zone*> open_;
};

}  // namespace

void StepWriter::clear() {
  overflow_.clear();
  cursor_ = {};
  last_args_ = 0;
}

void StepWriter::begin_run() {
  cursor_ = {cursor_.count};
}

void StepWriter::begin(const Zone& zone) {
  const uint64_t id_jump = zone.id - std::exchange(cursor_.next_id, zone.id + 1);
  const bool is_plain = zone.site + 1 < long_end_step && id_jump == 0 && !zone.began_earlier;
  put(is_plain ? static_cast<uint8_t>(zone.site + 1)
               : describe_begin(zone.site, id_jump, zone.began_earlier),
      zone.start);
}

void StepWriter::end(const Zone& zone) {
  const uint64_t flags = flag_if(zone.continues, continues) | flag_if(zone.unfinished, unfinished) |
                         flag_if(zone.args != 0, has_args) | flag_if(zone.elided != 0, has_elided);
  if (flags == 0) return put(plain_end_step, zone.end());
  append_varint(overflow_, flags);
  if (zone.args != 0)
    append_varint(overflow_, zigzag(zone.args - std::exchange(last_args_, zone.args)));
  if (zone.elided != 0) append_varint(overflow_, zone.elided);
  put(long_end_step, zone.end());
}

void StepWriter::write_all(const Parcel& parcel) {
  std::vector<const Zone*> open;
  const auto end_down_to = [&](size_t depth) {
    for (; open.size() > depth; open.pop_back()) end(*open.back());
  };
  parcel.for_each_run([&](Key /*thread*/, std::span<const Zone> zones) {
    begin_run();
    for (const Zone& zone : zones) {
      end_down_to(zone.depth);
      begin(*open.emplace_back(&zone));
    }
    end_down_to(0);
  });
}

ZoneStreams StepWriter::streams() const {
  return {{steps_.data(), cursor_.count}, {delays_.data(), cursor_.count}, overflow_};
}

StepWriter::Cursor StepWriter::reserve(size_t steps) {
  if (cursor_.count + steps > steps_.size()) {
    steps_.resize(2 * (cursor_.count + steps));
    delays_.resize(steps_.size());
  }
  return cursor_;
}

uint8_t StepWriter::describe_begin(uint32_t site, uint64_t id_jump, bool is_restated) {
  append_varint(overflow_, uint64_t{site} << begin_flag_bits | flag_if(is_restated, began_earlier) |
                               flag_if(id_jump != 0, has_id_jump));
  if (id_jump != 0) append_varint(overflow_, zigzag(id_jump));
  return long_begin_step;
}

uint8_t StepWriter::describe_delay(uint64_t delay) {
  append_varint(overflow_, delay - long_delay);
  return long_delay;
}

void StepWriter::put(uint8_t step, uint64_t time) {
  reserve(1);
  const uint64_t delay = time - std::exchange(cursor_.now, time);
  steps_[cursor_.count] = static_cast<char>(step);
  delays_[cursor_.count++] = static_cast<char>(delay < long_delay ? delay : describe_delay(delay));
}

void decode_zones(const ZoneStreams& streams, Parcel& parcel) {
  uint64_t count = 0;
  for (const ZoneRun& run : parcel.runs) count += run.count;
  if (count > max_rows || 2 * count != streams.steps.size()) {
    throw Malformed("the runs and the zones disagree");
  }
  parcel.zones.resize(count);
  Decoder decoder(streams, parcel);
  parcel.for_each_run([&](Key /*thread*/, std::span<Zone> zones) { decoder.run(zones); });
}

}  // namespace skein::store
