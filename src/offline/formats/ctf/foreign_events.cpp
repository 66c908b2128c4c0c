#include "formats/ctf/foreign_events.hpp"

#include <cmath>

#include "base/text.hpp"
#include "formats/secrets.hpp"
#include "model/values.hpp"

namespace skein::ctf {
namespace {

void for_each_member(const bt_field* structure, auto&& visit) {
  const bt_field_class* type = bt_field_borrow_class_const(structure);
  for (uint64_t i = 0; i < bt_field_class_structure_get_member_count(type); ++i) {
    visit(bt_field_class_structure_member_get_name(
              bt_field_class_structure_borrow_member_by_index_const(type, i)),
          bt_field_structure_borrow_member_field_by_index_const(structure, i));
  }
}

// Null for an option that is not set.
const bt_field* chosen(const bt_field* field) {
  while (field != nullptr && (has_type(field, BT_FIELD_CLASS_TYPE_VARIANT) ||
                              has_type(field, BT_FIELD_CLASS_TYPE_OPTION))) {
    field = has_type(field, BT_FIELD_CLASS_TYPE_VARIANT)
                ? bt_field_variant_borrow_selected_option_field_const(field)
                : bt_field_option_borrow_field_const(field);
  }
  return field;
}

std::optional<Value> plain_value(const bt_field* field) {
  if (field == nullptr) return std::string_view();
  if (has_type(field, BT_FIELD_CLASS_TYPE_UNSIGNED_INTEGER)) return *bits_of(field);
  if (has_type(field, BT_FIELD_CLASS_TYPE_SIGNED_INTEGER))
    return static_cast<int64_t>(*bits_of(field));
  if (has_type(field, BT_FIELD_CLASS_TYPE_SINGLE_PRECISION_REAL))
    return double{bt_field_real_single_precision_get_value(field)};
  if (has_type(field, BT_FIELD_CLASS_TYPE_DOUBLE_PRECISION_REAL))
    return bt_field_real_double_precision_get_value(field);
  if (has_type(field, BT_FIELD_CLASS_TYPE_BOOL)) return bt_field_bool_get_value(field) != 0;
  if (has_type(field, BT_FIELD_CLASS_TYPE_BIT_ARRAY))
    return bt_field_bit_array_get_value_as_integer(field);
  return text_of(field);
}

void append_json(std::string& out, const bt_field* field) {
  if (const std::optional<Value> plain = plain_value(field = chosen(field))) {
    append_json_value(out, *plain);
    return;
  }
  const bool is_structure = has_type(field, BT_FIELD_CLASS_TYPE_STRUCTURE);
  out += is_structure ? '{' : '[';
  if (is_structure) {
    for_each_member(field, [&](const char* name, const bt_field* member) {
      append_json_string(out, name);
      append_json(out += ':', member);
      out += ',';
    });
  }
  for (uint64_t i = 0; i < length_of(field); ++i) {
    append_json(out, bt_field_array_borrow_element_field_by_index_const(field, i));
    out += ',';
  }
  for (const char byte : bytes_in(field).value_or(""))
    out += std::to_string(static_cast<uint8_t>(byte)) + ',';
  if (out.back() == ',') out.pop_back();
  out += is_structure ? '}' : ']';
}

std::optional<uint64_t> first_number(const bt_field* structure,
                                     std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (const std::optional<uint64_t> number = bits_of(member_of(structure, name))) return number;
  }
  return std::nullopt;
}

std::string_view environment_text(const bt_trace* trace, const char* name) {
  const bt_value* value = bt_trace_borrow_environment_entry_value_by_name_const(trace, name);
  return has_type(value, BT_VALUE_TYPE_STRING) ? bt_value_string_get(value) : "";
}

}  // namespace

Value value_of(const bt_field* field, Arena& arena) {
  if (const std::optional<Value> plain = plain_value(field = chosen(field))) return *plain;
  std::string json;
  append_json(json, field);
  return arena.copy(json);
}

void ForeignEvents::add(const bt_message* message) {
  const bt_message_type type = bt_message_get_type(message);
  if (type == BT_MESSAGE_TYPE_EVENT) add_event(message);
  if (type == BT_MESSAGE_TYPE_DISCARDED_EVENTS) add_loss(message);
  if (type == BT_MESSAGE_TYPE_DISCARDED_PACKETS)
    import_.findings.add(
        "dropped_packets", 1,
        "The tracer lost whole packets at this many places; give it larger buffers.");
}

void ForeignEvents::add_event(const bt_message* message) {
  const bt_event* event = bt_message_event_borrow_event_const(message);
  const bt_stream* stream = bt_event_borrow_stream_const(event);
  const bool has_packet =
      bt_stream_class_supports_packets(bt_stream_borrow_class_const(stream)) != 0;
  const bt_field* packet_context =
      has_packet ? bt_packet_borrow_context_field_const(bt_event_borrow_packet_const(event))
                 : nullptr;
  const bt_field* context = bt_event_borrow_common_context_field_const(event);
  args_.clear();
  arena_.clear();
  for (const bt_field* fields :
       {bt_event_borrow_payload_field_const(event),
        bt_event_borrow_specific_context_field_const(event), context, packet_context})
    add_args(fields);

  Nanos time = 0;
  if (bt_message_event_borrow_stream_class_default_clock_class_const(message) != nullptr) {
    time =
        time_of(bt_message_event_borrow_default_clock_snapshot_const(message)).value_or(time_limit);
  } else {
    time = untimed_++;
    import_.findings.add(
        "no_timestamps", 1,
        "Events have no clock, and lie one nanosecond apart in the order of their stream.");
  }
  const char* name = bt_event_class_get_name(bt_event_borrow_class_const(event));
  const Mark mark = {import_.new_id(),
                     thread_of(stream, context, packet_context),
                     MarkKind::mark,
                     {name != nullptr ? name : "",
                      environment_text(bt_stream_borrow_trace_const(stream), "domain")},
                     time,
                     args_};
  if (!helpers_.take(mark)) import_.add(mark);
}

void ForeignEvents::add_loss(const bt_message* message) {
  const bt_stream* stream = bt_message_discarded_events_borrow_stream_const(message);
  uint64_t count = 0;
  const bool is_counted =
      bt_message_discarded_events_get_count(message, &count) == BT_PROPERTY_AVAILABILITY_AVAILABLE;
  if (!is_counted || bt_stream_class_discarded_events_have_default_clock_snapshots(
                         bt_stream_borrow_class_const(stream)) == 0)
    return import_.findings.add(
        "dropped_events", is_counted ? count : 1,
        "The tracer discarded at least this many events, and does not tell when.");
  const Nanos start =
      time_of(bt_message_discarded_events_borrow_beginning_default_clock_snapshot_const(message))
          .value_or(0);
  const Nanos end =
      time_of(bt_message_discarded_events_borrow_end_default_clock_snapshot_const(message))
          .value_or(0);
  import_.add(Gap{0, GapKind::dropped, start,
                  is_valid_span(start, 0) && is_valid_span(end, 0) ? end - start : -1, count});
}

void ForeignEvents::add_args(const bt_field* structure) {
  if (structure == nullptr) return;
  for_each_member(structure, [&](const char* name, const bt_field* field) {
    const Value value = value_of(field, arena_);
    const auto* text = std::get_if<std::string_view>(&value);
    if (text != nullptr && is_environment_dump(name, *text))
      return count_environment_dumps(import_.findings, 1);
    args_.push_back({name, value});
  });
}

// Where events name no thread, each CPU or stream stands for one.
Key ForeignEvents::thread_of(const bt_stream* stream, const bt_field* context,
                             const bt_field* packet_context) {
  const bt_trace* trace = bt_stream_borrow_trace_const(stream);
  const std::optional<uint64_t> tid = first_number(context, {"vtid", "tid"});
  std::optional<uint64_t> pid = first_number(context, {"vpid", "pid"});
  if (const bt_value* own = bt_trace_borrow_environment_entry_value_by_name_const(trace, "vpid");
      !pid && has_type(own, BT_VALUE_TYPE_SIGNED_INTEGER))
    pid = bt_value_integer_signed_get(own);
  const std::optional<uint64_t> cpu = first_number(packet_context, {"cpu_id"});
  const std::string_view domain = environment_text(trace, "domain");
  const Key process = pid ? mix(1, *pid) : mix(2, domain);
  const uint64_t row = cpu.value_or(bt_stream_get_id(stream));
  const Key key = tid ? mix(process, *tid) : mix(mix(process, cpu ? "CPU" : "stream"), row);

  Catalog& catalog = import_.catalog;
  if (catalog.threads.contains(key)) return key;
  const std::string_view name =
      text_of(member_of(context, "procname")).value_or(environment_text(trace, "procname"));
  if (!catalog.processes.contains(process))
    catalog.processes.state({.key = process,
                             .pid = static_cast<int64_t>(pid.value_or(0)),
                             .name = std::string(pid ? name : domain)});
  catalog.threads.state(
      {key, process, static_cast<int64_t>(tid.value_or(0)),
       tid ? std::string(name) : (cpu ? "CPU " : "stream ") + std::to_string(row)});
  if (catalog.info.host.empty()) catalog.info.host = environment_text(trace, "hostname");
  return key;
}

}  // namespace skein::ctf
