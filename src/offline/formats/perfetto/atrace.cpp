#include "formats/perfetto/atrace.hpp"

#include "base/numbers.hpp"
#include "formats/perfetto/fields.hpp"
#include "formats/protobuf.hpp"

namespace skein::perfetto {
namespace {

std::string_view take_first(std::string_view& text) {
  const size_t bar = std::min(text.find('|'), text.size());
  return std::exchange(text, text.substr(std::min(bar + 1, text.size()))).substr(0, bar);
}

// A name may have bars in it, so what follows a name is taken from the end.
std::string_view take_last(std::string_view& text) {
  const size_t bar = text.rfind('|');
  if (bar == std::string_view::npos) return {};
  return std::exchange(text, text.substr(0, bar)).substr(bar + 1);
}

struct Marker {
  explicit Marker(std::string_view text) {
    rest = text.substr(0, text.find_last_not_of(std::string_view("\n\0", 2)) + 1);
    const std::string_view first = take_first(rest);
    pid = parse_number<int32_t>(take_first(rest));
    if (first.size() == 1 && (pid || first == "E")) phase = first[0];
  }

  char phase = 0;  // 0 for any other text
  std::optional<int32_t> pid;
  std::string_view rest;
};

std::string_view text_in(std::string_view event) {
  return find_field(find_field(event, ftrace::print).bytes, ftrace::text).bytes;
}

}  // namespace

void Atrace::survey_bundle(std::string_view bundle) {
  for_each_field(bundle, [&](const Field& event) {
    if (event.number != ftrace::events) return;
    const Marker marker(text_in(event.bytes));
    if (marker.phase == 'B' && marker.pid != 0)
      process_of_.try_emplace(find_field(event.bytes, ftrace::tid).integer(), *marker.pid);
  });
}

void Atrace::survey_processes(std::string_view tree) {
  for_each_field(tree, [&](const Field& entry) {
    const int64_t id = find_field(entry.bytes, process_tree::id).integer();
    if (entry.number == process_tree::processes) {
      std::string_view name;
      for_each_field(entry.bytes, [&](const Field& word) {
        if (word.number == process_tree::command && name.empty()) name = word.bytes;
      });
      tracks_.suggest_process_name(id, name);
    } else if (entry.number == process_tree::threads) {
      const int64_t pid = process_of_[id] = find_field(entry.bytes, process_tree::pid).integer();
      tracks_.suggest_thread_name(pid, id, find_field(entry.bytes, process_tree::name).bytes);
    }
  });
}

bool Atrace::read(std::string_view bundle, const Clocks& clocks, Nanos origin) {
  // Both are missing where the kernel used the usual clock.
  const uint64_t to_boot_time =
      find_field(bundle, ftrace::boot_time).bits - find_field(bundle, ftrace::own_time).bits;
  bool is_whole = true;
  for_each_field(bundle, [&](const Field& event) {
    if (event.number == ftrace::follows_loss && event.bits != 0)
      import_.findings.add("dropped_events", 1,
                           "The kernel lost events at this many places; give it larger buffers.");
    if (event.number == ftrace::scheduling) is_whole = false;
    if (event.number != ftrace::events) return;
    const std::optional<Nanos> time = clocks.to_trace(
        snapshot::boottime, find_field(event.bytes, ftrace::time).bits + to_boot_time);
    is_whole &=
        time && is_valid_span(*time, 0) &&
        add(text_in(event.bytes), find_field(event.bytes, ftrace::tid).integer(), *time + origin);
  });
  return is_whole;
}

bool Atrace::add(std::string_view text, int64_t tid, Nanos time) {
  Marker marker(text);
  const auto known = process_of_.find(tid);
  const int64_t own_pid = known != process_of_.end() ? known->second : marker.pid.value_or(tid);
  const bool is_of_thread = marker.phase == 'B' || marker.phase == 'E' || marker.phase == 'I';
  const int64_t pid = is_of_thread ? own_pid : marker.pid.value_or(0);
  TrackEvent event = {marker.phase, tracks_.row_of(pid, pid == own_pid ? tid : pid), {}, time};
  event.site.category = "atrace";
  switch (marker.phase) {
    case 'B':
    case 'I':
      event.site.name = marker.rest;
      break;
    case 'E':
      break;
    case 'N':  // track|name
      take_first(marker.rest);
      event.phase = 'I';
      event.site.name = marker.rest;
      break;
    case 'S':  // name|cookie
    case 'F':
      event.scope = mix(tracks_.row_of(pid, pid), take_last(marker.rest));
      event.scope = mix(event.scope, event.site.name = marker.rest);
      break;
    case 'G':  // track|name|cookie
    case 'H':  // track|cookie
      event.scope = mix(tracks_.row_of(pid, pid), take_last(marker.rest));
      event.scope = mix(event.scope, take_first(marker.rest));
      event.phase = marker.phase == 'G' ? 'b' : 'e';
      if (marker.phase == 'G') event.site.name = marker.rest;
      break;
    case 'C': {  // name|value
      const std::string_view name = take_first(marker.rest);
      const std::optional<double> value = parse_number<double>(take_first(marker.rest));
      if (value) events_.add_counter(event.row, name, time, *value);
      return value.has_value();
    }
    default:
      return false;
  }
  events_.add(event);
  return true;
}

}  // namespace skein::perfetto
