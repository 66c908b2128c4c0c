#include "formats/perfetto/event_reader.hpp"

#include "formats/perfetto/fields.hpp"
#include "formats/perfetto/profile_reader.hpp"
#include "formats/secrets.hpp"
#include "formats/wait_slices.hpp"
#include "model/values.hpp"

namespace skein::perfetto {
namespace {

void read_location(std::string_view message, Site& site) {
  for_each_field(message, [&](const Field& field) {
    if (field.number == location::file) site.file = field.bytes;
    if (field.number == location::function) site.function = field.bytes;
    if (field.number == location::line) site.line = static_cast<uint32_t>(field.bits);
  });
}

// Sums wrap around, since a damaged file may hold anything.
Value accumulated(const Value& sum, const Value& step) {
  if (std::holds_alternative<double>(sum) || std::holds_alternative<double>(step))
    return as_double(sum) + as_double(step);
  return static_cast<int64_t>(static_cast<uint64_t>(std::get<int64_t>(sum)) +
                              std::get<int64_t>(step));
}

Value scaled(const Value& value, int64_t unit) {
  if (const auto* real = std::get_if<double>(&value)) return *real * static_cast<double>(unit);
  return static_cast<int64_t>(static_cast<uint64_t>(std::get<int64_t>(value)) * unit);
}

}  // namespace

void EventReader::read(std::string_view message, std::optional<Nanos> time,
                       SequenceState& sequence) {
  category_.clear();
  args_.clear();
  arena_.clear();
  Fields fields;
  for_each_field(message, [&](const Field& field) { read_field(field, fields, sequence); });
  for (const uint64_t number : fields.categories)
    add_category(sequence.text(interned::categories, number));
  fields.site.category = category_;
  if (fields.own_time) time = fields.own_time;
  if (!time || !is_valid_span(*time, 0))
    return events_.skip("have no time, or one on a clock that no snapshot relates to the trace's");
  *time += origin_;

  add_extra_counters(fields, *time, sequence);
  const uint64_t uuid = fields.track.value_or(sequence.track);
  if (fields.type == event::counter_value)
    return add_counter(uuid, *time, fields.counter, sequence);

  const bool is_of_sequence = !fields.track && uuid == 0 && sequence.thread_row != 0;
  const bool is_thread = is_of_sequence || tracks_.find(uuid).tid;
  TrackEvent own = {0,           is_of_sequence ? sequence.thread_row : tracks_.find(uuid).row,
                    fields.site, *time,
                    0,           mix(tracks_.host(), uuid)};
  if (category_ == wait_category) {
    std::erase_if(args_, [](const Arg& arg) { return arg.key == stack_argument; });
    own.stack =
        read_callstack(integer_of(args_, callstack::argument).value_or(0), sequence, import_);
  }
  own.args = args_;
  if (fields.type == 0 && !fields.legacy.empty())
    return add_legacy(fields.legacy, own, sequence, fields);
  if (fields.type == 0 || fields.type > event::instant) return events_.skip("are of no known type");
  own.phase = (is_thread ? "BEi" : "ben")[fields.type - 1];
  // An end closes the innermost slice, whatever its name.
  if (fields.type == event::slice_end) own.site = {};
  FlowTarget target;
  add(own, fields, target);
}

void EventReader::read_sample(std::string_view message, std::optional<Nanos> time,
                              SequenceState& sequence) {
  std::optional<OwnSample> own = read_own_sample(message, sequence, import_);
  if (!own || !time || !is_valid_span(*time, 0))
    return events_.skip("are samples with a wrong time, period or count");
  own->sample.process = events_.tracks.row(tracks_.row_of(own->pid, own->sample.tid)).group;
  own->sample.time = *time + origin_;
  events_.samples.add(own->sample);
}

void EventReader::finish() {
  count_environment_dumps(import_.findings, environment_dumps_);
  import_.findings.add(
      "skipped_arguments", typed_arguments_,
      "Events have arguments in messages of their own, such as Chrome's, which were left out.");
}

void EventReader::read_field(const Field& field, Fields& fields, SequenceState& sequence) {
  switch (field.number) {
    case event::type:
      fields.type = field.bits;
      break;
    case event::track:
      fields.track = field.bits;
      break;
    case event::name:
      fields.site.name = field.bytes;
      break;
    case event::name_iid:
      fields.site.name = sequence.text(interned::names, field.bits);
      break;
    case event::categories:
      return add_category(field.bytes);
    case event::category_iids:
      return field.append_to(fields.categories);
    case event::location:
      return read_location(field.bytes, fields.site);
    case event::location_iid:
      return read_location(sequence.interned(interned::locations, field.bits), fields.site);
    case event::legacy:
      fields.legacy = field.bytes;
      break;
    case event::time_delta_us:
      fields.own_time = static_cast<Nanos>(1000 * (sequence.thread_microseconds += field.bits));
      break;
    case event::time_us:
      fields.own_time = static_cast<Nanos>(1000 * field.bits);
      break;
    case event::counter:
      fields.counter = field.integer();
      break;
    case event::double_counter:
      fields.counter = field.real();
      break;
    case event::extra_counter_tracks:
      return field.append_to(fields.counter_tracks);
    case event::extra_counters:
      return field.append_to(fields.counters);
    case event::extra_double_counter_tracks:
      return field.append_to(fields.double_counter_tracks);
    case event::extra_double_counters:
      return field.append_to(fields.double_counters, true);
    case event::flows:
    case event::old_flows:
      return field.append_to(fields.flows, field.number == event::flows);
    case event::ending_flows:
    case event::old_ending_flows:
      return field.append_to(fields.ending_flows, field.number == event::ending_flows);
    case event::annotations: {
      const Arg arg = sequence.argument(field.bytes, arena_);
      const auto* text = std::get_if<std::string_view>(&arg.value);
      if (text == nullptr || !is_environment_dump(arg.key, *text)) return args_.push_back(arg);
      ++environment_dumps_;
      break;
    }
    default:
      if (field.has_bytes) ++typed_arguments_;
  }
}

void EventReader::add_category(std::string_view category) {
  category_.append(category_.empty() ? "" : ",").append(category);
}

void EventReader::add_counter(uint64_t track, Nanos time, Value value, SequenceState& sequence) {
  const Descriptors::Track& own = tracks_.find(track);
  if (own.is_incremental) value = sequence.sums[track] = accumulated(sequence.sums[track], value);
  events_.add_counter(own.row, own.name, time, scaled(value, own.unit));
}

void EventReader::add_extra_counters(const Fields& fields, Nanos time, SequenceState& sequence) {
  const auto add_each = [&](const auto& values, const auto& own_tracks, const auto& default_tracks,
                            auto as_value) {
    const std::vector<uint64_t>& tracks = own_tracks.empty() ? default_tracks : own_tracks;
    for (size_t i = 0; i < std::min(values.size(), tracks.size()); ++i)
      add_counter(tracks[i], time, as_value(values[i]), sequence);
    if (values.size() > tracks.size())
      events_.skip("are values of counters without a track", values.size() - tracks.size());
  };
  add_each(fields.counters, fields.counter_tracks, sequence.counter_tracks,
           [](uint64_t bits) { return static_cast<int64_t>(bits); });
  add_each(fields.double_counters, fields.double_counter_tracks, sequence.double_counter_tracks,
           [](uint64_t bits) { return std::bit_cast<double>(bits); });
}

// An event of Chrome's JSON, in protobuf.
void EventReader::add_legacy(std::string_view legacy, TrackEvent event,
                             const SequenceState& sequence, const Fields& fields) {
  const auto field = [&](uint32_t number) { return find_field(legacy, number); };
  event.phase = static_cast<char>(field(legacy::phase).bits);
  event.duration = static_cast<Nanos>(1000 * field(legacy::duration_us).bits);
  if (event.site.name.empty())
    event.site.name = sequence.text(interned::names, field(legacy::name_iid).bits);
  const Key group = events_.tracks.row(event.row).group;
  if (field(legacy::tid).number != 0) {
    const int64_t pid = field(legacy::pid).number != 0 ? field(legacy::pid).integer()
                                                       : events_.tracks.group(group).pid;
    event.row = tracks_.row_of(pid, field(legacy::tid).integer());
  }
  if (event.phase == 'M') return;
  if (event.phase == 'C') {
    for (const Arg& series : event.args) {
      const std::string name = std::string(event.site.name) +
                               (series.key == "value" ? "" : " " + std::string(series.key));
      events_.add_counter(event.row, name, event.time, as_double(series.value));
    }
    return;
  }

  const bool is_nestable = event.phase == 'b' || event.phase == 'e';
  const bool is_local =
      field(legacy::local_id).number != 0 || (is_nestable && field(legacy::global_id).number == 0);
  event.scope = field(legacy::unscoped_id).bits ^ field(legacy::local_id).bits ^
                field(legacy::global_id).bits;
  event.scope = mix(mix(mix(is_local ? group : 1, event.scope), event.site.category),
                    field(legacy::id_scope).bytes);
  if (!is_nestable) event.scope = mix(event.scope, event.site.name);
  if (field(legacy::binds_to_enclosing).bits == 0) event.binding = FlowBinding::next;
  FlowTarget target;
  add(event, fields, target);

  constexpr std::array<FlowRole, 3> roles = {FlowRole::end, FlowRole::start, FlowRole::step};
  const uint64_t direction = field(legacy::flow_direction).bits - 1;
  if (direction < roles.size())
    import_.add_flow_point({mix(3, field(legacy::bind_id).bits), event.time, roles[direction]},
                           target);
}

void EventReader::add(const TrackEvent& event, const Fields& fields, FlowTarget& target) {
  target = events_.add(event);
  const auto add_points = [&](const std::vector<uint64_t>& flows, FlowRole role) {
    for (const uint64_t flow : flows) {
      if (is_request_flow(flow)) continue;
      const FlowPoint point = {mix(4, flow), event.time, role};
      // An end does not tell which slice it closes.
      if (target.id == 0) import_.add_flow_point_on(event.row, point, FlowBinding::enclosing);
      if (target.id != 0) import_.add_flow_point(point, target);
    }
  };
  add_points(fields.flows, FlowRole::step);
  add_points(fields.ending_flows, FlowRole::last);
}

}  // namespace skein::perfetto
