#include "formats/ctf/own_events.hpp"

#include "formats/ctf/foreign_events.hpp"

namespace skein::ctf {
namespace {

const bt_field* element_of(const bt_field* array, uint64_t index) {
  return bt_field_array_borrow_element_field_by_index_const(array, index);
}

std::string_view text_in(const bt_field* structure, const char* name) {
  return text_of(member_of(structure, name)).value_or("");
}

Value value_in(const bt_field* structure, Arena& arena) {
  const Value value = value_of(member_of(structure, "value"), arena);
  const bool is_truth = bits_of(member_of(structure, "value_type")) == Value(true).index();
  return is_truth ? Value(value != Value(uint64_t{0})) : value;
}

}  // namespace

template <class T>
void OwnEvents::get(const bt_field* payload, const char* name, T& member) {
  const bt_field* field = member_of(payload, name);
  if constexpr (std::is_convertible_v<T, std::string_view>) {
    member = text_of(field).value_or("");
  } else if constexpr (std::is_same_v<T, Value>) {
    member = value_in(payload, arena_);
  } else if constexpr (std::is_same_v<T, Args>) {
    const std::span<Arg> args = arena_.make<Arg>(length_of(field));
    for (size_t i = 0; i < args.size(); ++i) {
      const bt_field* arg = element_of(field, i);
      args[i] = {text_in(arg, "key"), value_in(arg, arena_), text_in(arg, "type")};
    }
    member = args;
  } else if constexpr (std::is_same_v<T, Properties>) {
    for (uint64_t i = 0; i < length_of(field); ++i)
      member.emplace(text_in(element_of(field, i), "key"), text_in(element_of(field, i), "value"));
  } else {
    uint64_t bits = bits_of(field).value_or(0);
    const std::string_view word = name;
    if (sizeof(T) == sizeof(EventId) && bits != 0 && (word == "id" || word.ends_with("_id"))) {
      bits = (bits + producer_->id_base) % time_limit;
      import_.reserve_ids(bits);
    }
    if (bits != 0 && word.ends_with("key")) bits += key_offset_;
    member = static_cast<T>(bits);
  }
}

template <class Event>
void OwnEvents::take(Record<Event>& record) {
  Event& event = record.event;
  if constexpr (requires { event.thread; } && !std::is_same_v<Event, Gap>) {
    bool has_owner = event.thread != 0;
    if constexpr (requires { event.process; }) has_owner |= event.process != 0;
    if (!has_owner)
      return import_.findings.add("skipped_events", 1, "Events are damaged, and were left out.");
  }
  if (!std::exchange(producer_->is_described, true))
    import_.findings.add(
        "damaged_stream", 1,
        "A file PREFIX_entities is missing, and with it the names of threads and devices.");
  const auto time = static_cast<Nanos>(timestamp_ + producer_->origin);
  if constexpr (requires { event.time; }) event.time = time;
  if constexpr (requires { event.start; }) event.start = time;
  if constexpr (requires { event.site; }) {
    const Site& place = producer_->locations[record.location];
    event.site = {event.site.name, event.site.category, place.function, place.file, place.line};
  }
  if constexpr (std::is_same_v<Event, NestedZone>) {
    if (event.depth == NestedZone::unknown_depth)
      return import_.add_zone(event, record.correlation);
    import_.add_zone_at_depth(event, event.depth, event.order, record.correlation);
  } else if constexpr (std::is_same_v<Event, AsyncZone>) {
    import_.add_async(event);
  } else if constexpr (requires { event.queue; }) {
    import_.add(event, record.correlation);
  } else {
    import_.add(event);
  }
}

template <class Class>
void OwnEvents::decode(const bt_field* payload) {
  Class record;
  describe(record, [&](const char* name, auto& member) { get(payload, name, member); });
  take(record);
}

void OwnEvents::add(const bt_message* message) {
  if (bt_message_get_type(message) != BT_MESSAGE_TYPE_EVENT) return;
  const bt_event* event = bt_message_event_borrow_event_const(message);
  const uint64_t id = bt_event_class_get_id(bt_event_borrow_class_const(event));
  if (id >= class_names.size() ||
      bt_message_event_borrow_stream_class_default_clock_class_const(message) == nullptr)
    return import_.findings.add("skipped_events", 1,
                                "Events are of a kind that a later release of Skein added.");

  const bt_field* packet =
      bt_packet_borrow_context_field_const(bt_event_borrow_packet_const(event));
  producer_ = &producers_[bits_of(member_of(packet, "producer")).value_or(0)];
  timestamp_ =
      bt_clock_snapshot_get_value(bt_message_event_borrow_default_clock_snapshot_const(message));
  arena_.clear();
  static constexpr auto decoders = []<class... Class>(std::tuple<Class...>*) {
    return std::array{&OwnEvents::decode<Class>...};
  }(static_cast<Classes*>(nullptr));
  (this->*decoders[id])(bt_event_borrow_payload_field_const(event));
}

void OwnEvents::take(const Location& location) {
  producer_->locations[location.id] = copy_to(locations_, location.site);
}

// It is the first record of its producer.
void OwnEvents::take(const TraceInfo& info) {
  if (!is_valid_span(info.start, 0) || !is_valid_span(info.end, 0) ||
      !is_valid_span(info.unix_offset, 0))
    return;
  producer_->is_described = true;
  producer_->id_base = import_.last_id();
  producer_->origin = origin_of(info);
  import_.reserve_ids((producer_->id_base + info.id_limit) % time_limit);
  TraceInfo& all = import_.catalog.info;
  const TraceInfo earlier = std::exchange(all, info);
  if (earlier.end == 0) return;
  all.start = std::min(all.start, earlier.start);
  all.end = std::max(all.end, earlier.end);
}

void OwnEvents::take(const Finding& finding) {
  if (!finding.derived) import_.findings.add(finding);
}

}  // namespace skein::ctf
