#include "formats/xspace/plane.hpp"

#include "formats/protobuf.hpp"

namespace skein::xspace {
namespace {

enum PlaneField : uint8_t {
  plane_name = 2,
  plane_line,
  plane_event_type,
  plane_stat_name,
  plane_stat
};
enum LineField : uint8_t { line_id = 1, line_name, line_origin, line_event, line_shown_name = 11 };
enum EventField : uint8_t { event_type = 1, event_offset, event_duration, event_stat, event_count };
enum TypeField : uint8_t { type_name = 2, type_shown_name = 4, type_stat };
enum StatField : uint8_t {
  stat_type = 1,
  stat_real,
  stat_natural,
  stat_whole,
  stat_text,
  stat_bytes,
  stat_reference
};
enum EntryField : uint8_t { entry_key = 1, entry_value };

__extension__ using Picos = __int128;

Nanos in_nanos(Picos time) {
  return static_cast<Nanos>((time + (time < 0 ? -499 : 500)) / 1000);
}

}  // namespace

Plane::Plane(Messages& messages, const Stored& message) : messages_(messages), message_(message) {
  messages.for_each_field(message, [&](const Stored& field) {
    if (field.number == plane_name) name_ = messages.load(field);
  });
}

void Plane::read_metadata() {
  messages_.for_each_field(message_, [&](const Stored& field) {
    if (field.number != plane_stat_name) return;
    const std::string_view entry = messages_.load(field);
    stat_names_[find_field(entry, entry_key).bits] =
        texts_.copy(find_field(find_field(entry, entry_value).bytes, type_name).bytes);
  });
  messages_.for_each_field(message_, [&](const Stored& field) {
    if (field.number == plane_event_type) read_event_type(texts_.copy(messages_.load(field)));
    if (field.number == plane_stat) add_stat(texts_.copy(messages_.load(field)), stats_);
  });
}

void Plane::read_event_type(std::string_view entry) {
  EventType& type = event_types_[find_field(entry, entry_key).bits];
  std::string_view shown;
  for_each_field(find_field(entry, entry_value).bytes, [&](const Field& field) {
    if (field.number == type_name) type.name = field.bytes;
    if (field.number == type_shown_name) shown = field.bytes;
    if (field.number == type_stat) add_stat(field.bytes, type.stats);
  });
  if (!shown.empty() && shown != type.name) type.long_name = std::exchange(type.name, shown);
}

void Plane::add_stat(std::string_view stat, std::vector<Arg>& stats) {
  constexpr size_t max_stats = 256;
  const auto name_of = [&](uint64_t id) {
    const auto known = stat_names_.find(id);
    return known == stat_names_.end() ? std::string_view() : known->second;
  };
  Arg arg;
  bool is_opaque = stats.size() >= max_stats;
  for_each_field(stat, [&](const Field& field) {
    if (field.number == stat_type) arg.key = name_of(field.bits);
    if (field.number == stat_real) arg.value = field.real();
    if (field.number == stat_natural) arg.value = field.bits;
    if (field.number == stat_whole) arg.value = field.integer();
    if (field.number == stat_text) arg.value = field.bytes;
    if (field.number == stat_reference) arg.value = name_of(field.bits);
    is_opaque |= field.number == stat_bytes;
  });
  is_opaque ? void(++opaque_stats_) : stats.push_back(arg);
}

void Plane::for_each_line(const std::function<void(const Line&)>& visit) {
  messages_.for_each_field(message_, [&](const Stored& message) {
    if (message.number != plane_line) return;
    Line line = {message};
    messages_.for_each_field(message, [&](const Stored& field) {
      if (field.number == line_id) line.id = static_cast<int64_t>(field.bits);
      if (field.number == line_origin) line.origin = static_cast<Nanos>(field.bits);
      if (field.number == line_name || (field.number == line_shown_name && line.name.empty()))
        line.name = messages_.load(field);
    });
    visit(line);
  });
}

void Plane::decode(std::string_view bytes, Event& event) {
  static const EventType unknown;
  const auto known = event_types_.find(find_field(bytes, event_type).bits);
  const EventType& type = known == event_types_.end() ? unknown : known->second;
  event.name = type.name;
  event.long_name = type.long_name;
  event.stats = type.stats;
  event.is_sum = false;
  Picos offset = 0;
  Picos duration = 0;
  for_each_field(bytes, [&](const Field& field) {
    if (field.number == event_offset) offset = field.integer();
    if (field.number == event_duration) duration = field.integer();
    if (field.number == event_stat) add_stat(field.bytes, event.stats);
    event.is_sum |= field.number == event_count;
  });
  event.start = in_nanos(offset);
  event.duration = in_nanos(offset + duration) - event.start;
}

void Plane::for_each_event(const Line& line, const EventVisitor& visit) {
  Event event;
  std::optional<std::string> held;
  const auto pass_on = [&](std::optional<Nanos> next) {
    if (!held) return;
    decode(*held, event);
    visit(event, next);
  };
  messages_.for_each_field(line.message, [&](const Stored& field) {
    if (field.number != line_event) return;
    const std::string_view bytes = messages_.load(field);
    const Picos offset = find_field(bytes, event_offset).integer();
    if (held &&
        in_nanos(offset + find_field(bytes, event_duration).integer()) == in_nanos(offset)) {
      decode(bytes, event);
      return visit(event, event.start);
    }
    pass_on(in_nanos(offset));
    held = bytes;
  });
  pass_on(std::nullopt);
}

}  // namespace skein::xspace
