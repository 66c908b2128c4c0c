#include "formats/xspace/to_model.hpp"

#include <fmt/core.h>

#include "base/demangle.hpp"
#include "base/numbers.hpp"
#include "formats/secrets.hpp"
#include "model/operator_work.hpp"
#include "model/values.hpp"
#include "model/vocabulary.hpp"
#include "model/words.hpp"

namespace skein::xspace {
namespace {

uint64_t bits_of_stat(Args stats, std::string_view key) {
  const Value* const value = find_arg(stats, key);
  if (value == nullptr) return 0;
  const auto* const natural = std::get_if<uint64_t>(value);
  return natural != nullptr ? *natural : as_integer(*value).value_or(0);
}

// From details such as "kind_src:pinned kind_dst:device size:4096 dest:0".
uint64_t bytes_in(const std::string& details) {
  for (const std::string_view key : {"size:", "num_bytes:"}) {
    if (const size_t at = details.find(key); at != std::string::npos)
      return std::strtoull(details.c_str() + at + key.size(), nullptr, 10);
  }
  return 0;
}

// Python's functions are called "$model.py:12 forward", or "$builtins len".
Site site_of(std::string_view name) {
  if (!name.starts_with('$')) return {name};
  Site site = {name.substr(1), "python_function"};
  const std::string_view place = site.name.substr(0, site.name.find(' '));
  const size_t colon = place.rfind(':');
  if (colon == std::string_view::npos || place.size() == site.name.size()) return site;
  site.function = site.name.substr(place.size() + 1);
  site.file = place.substr(0, colon);
  site.line = parse_number<uint32_t>(place.substr(colon + 1)).value_or(0);
  return site;
}

// A GPU's work is on its streams, and a TPU's on the lines of its operations. All other lines show
// the same time again, by module, name scope, step or source.
bool holds_work(std::string_view kind, std::string_view line) {
  if (kind == "GPU") return line.starts_with("Stream");
  return line == "XLA Ops" || line == "Sparse Core Ops";
}

}  // namespace

void ToModel::add(const Host& host, Plane& plane) {
  host_ = host;
  const std::string_view name = plane.name();
  // It has no events, and the program's whole HLO.
  if (name == "/host:metadata") return;
  plane.read_metadata();
  const std::string_view kind = name.starts_with("/device:") ? name.substr(8, 3) : "";
  if (const auto pid = integer_of(plane.stats(), "process_id"))
    import_.catalog.processes[host.process].pid = *pid;
  plane.for_each_line([&](const Line& line) {
    if (kind != "GPU" && kind != "TPU") return add_thread(plane, line);
    // "/device:GPU:0" is "GPU 0".
    std::string device = fmt::format("{} {}", kind, name.substr(std::min<size_t>(12, name.size())));
    const Key key = mix(mix(host.process, host.name), device);
    if (import_.catalog.processes.size() > 1) device = host.name + " " + device;
    import_.catalog.devices.state({key, device, "XLA"});
    add_device_line(plane, line, key, kind);
  });
  import_.findings.add("skipped_arguments", name == "Task Environment" ? 0 : plane.opaque_stats(),
                       "Stats whose values are bytes were left out.");
}

void ToModel::for_each_event(Plane& plane, const Line& line, const Plane::EventVisitor& visit) {
  // Older profilers count from 1970, and newer ones from the start of the host's profile.
  constexpr Nanos year_2001 = 1'000'000'000'000'000'000;
  const Nanos date = import_.catalog.info.unix_offset;
  Nanos origin = time_limit;
  if (is_valid_span(line.origin, 0)) {
    const Nanos base = host_.start != 0 ? host_.start : date;
    origin = std::clamp(line.origin + (line.origin >= year_2001 ? 0 : base) - date, -time_limit,
                        time_limit);
  }
  plane.for_each_event(line, [&](Event& event, std::optional<Nanos> next) {
    if (event.is_sum)
      return import_.findings.add("not_read", 1, "Events are sums of others, and have no time.");
    if (line.name == "_counters_")
      return import_.findings.add("not_read", 1, "Skein does not read the line _counters_.");
    event.start += origin;
    if (next) *next += origin;
    visit(event, next);
  });
}

Correlation ToModel::correlation_of(const Event& event) const {
  return correlation_in(host_.process, bits_of_stat(event.stats, "correlation_id"));
}

// Those that begin with "_" are the profiler's own.
Args ToModel::args_of(Event& event) {
  if (!event.long_name.empty()) event.stats.push_back({"long_name", event.long_name});
  std::erase_if(event.stats, [&](const Arg& arg) {
    const auto* const text = std::get_if<std::string_view>(&arg.value);
    const bool is_dump = text != nullptr && is_environment_dump(arg.key, *text);
    if (is_dump) count_environment_dumps(import_.findings, 1);
    return is_dump || arg.key.starts_with('_') || (!wants_args_ && !tells_of_work(arg.key));
  });
  return event.stats;
}

void ToModel::add_thread(Plane& plane, const Line& line) {
  const Key thread = mix(mix(mix(host_.process, plane.name()), line.id), line.name);
  // Some ids are hashes, and the name ends with the id.
  const int64_t tid = line.id >= 0 && line.id <= UINT32_MAX ? line.id : line.id & INT32_MAX;
  const std::string name = line.name.substr(0, line.name.rfind('/'));
  for_each_event(plane, line, [&](Event& event, std::optional<Nanos> /*next*/) {
    if (!import_.catalog.threads.contains(thread))
      import_.catalog.threads.state({thread, host_.process, tid, name});
    add_host_event(thread, event);
  });
}

void ToModel::add_host_event(Key thread, Event& event) {
  if (add_allocation(thread, event)) return;
  if (const auto step = integer_of(event.stats, "step_num"); step && event.duration > 0) {
    has_host_steps_ = true;
    const std::string name = fmt::format("ProfilerStep#{}", *step);
    import_.add_zone({import_.new_id(), thread, {name, "step"}, event.start, event.duration}, 0);
  }
  const EventId id = import_.new_id();
  const Correlation launch = correlation_of(event);
  add_flow_points(event, id);
  const Site site = site_of(event.name);
  if (event.duration == 0 && launch == 0 && site.category.empty())
    return import_.add(Mark{id, thread, MarkKind::mark, site, event.start, args_of(event)});
  import_.add_zone({id, thread, site, event.start, event.duration, false, args_of(event)}, launch);
}

bool ToModel::add_allocation(Key thread, const Event& event) {
  const bool is_free = event.name == "MemoryDeallocation";
  if ((!is_free && event.name != "MemoryAllocation") || find_arg(event.stats, "addr") == nullptr)
    return false;
  std::string pool = text_of(event.stats, "allocator_name");
  if (pool.empty()) pool = "device";
  const Arg level = {level_argument, bits_of_stat(event.stats, "bytes_allocated")};
  import_.add(Allocation{thread, is_free ? AllocationKind::free : AllocationKind::allocate, pool,
                         event.start, event.duration, bits_of_stat(event.stats, "addr"),
                         bits_of_stat(event.stats, "allocation_bytes"), Args(&level, 1)});
  return true;
}

// An event that hands work to another thread, and the one that takes it up, share a type and an id.
void ToModel::add_flow_points(const Event& event, EventId id) {
  if (!is_valid_span(event.start, event.duration)) return;
  for (const auto& [key, type, role] :
       {std::tuple("_c", "_ct", FlowRole::end), std::tuple("_p", "_pt", FlowRole::start)}) {
    if (find_arg(event.stats, key) == nullptr) continue;
    const uint64_t flow =
        mix(mix(host_.process, bits_of_stat(event.stats, type)), bits_of_stat(event.stats, key));
    import_.add_flow_point({flow, event.start, role}, {id});
  }
}

void ToModel::add_device_line(Plane& plane, const Line& line, Key device, std::string_view kind) {
  const Key queue = mix(mix(device, line.id), line.name);
  const bool is_work = holds_work(kind, line.name);
  const bool gives_steps = line.name == "Steps" && device_steps_.size() == 0;
  for_each_event(plane, line, [&](Event& event, std::optional<Nanos> next) {
    if (!import_.catalog.queues.contains(queue))
      import_.catalog.queues.state({queue, host_.process, device, line.name});
    const Nanos end = event.start + event.duration;
    if (gives_steps) {
      stepping_process_ = host_.process;
      device_steps_.add(event.start);
      if (!next) device_steps_.add(end);
    }
    // On a TPU a loop or a call is an operation too, around those that it runs.
    const bool holds_others = kind == "TPU" && next && *next >= event.start && *next < end;
    if (is_work && !holds_others) return add_operation(queue, event);
    import_.add(GpuRange{import_.new_id(), queue, GpuRangeKind::label, event.name, event.start,
                         event.duration, 0, false, args_of(event)},
                0);
  });
}

void ToModel::add_operation(Key queue, Event& event) {
  GpuOp op = {import_.new_id(), queue, GpuOpKind::kernel, event.name, event.start, event.duration};
  for (const auto& [kind, start, key] : {std::tuple(GpuOpKind::copy, "Memcpy", "memcpy_details"),
                                         std::tuple(GpuOpKind::fill, "Memset", "memset_details")}) {
    if (find_arg(event.stats, key) == nullptr && !event.name.starts_with(start)) continue;
    op.kind = kind;
    op.bytes = bytes_in(text_of(event.stats, key));
  }
  // A TPU's copies are operations of XLA's, such as "copy-done.3".
  if (event.name.starts_with("copy.") || event.name.starts_with("copy-")) op.kind = GpuOpKind::copy;
  // The profiler has demangled the name of one of AMD's descriptors.
  if (constexpr std::string_view ending = " [clone .kd]"; event.name.ends_with(ending))
    event.name.remove_suffix(ending.size());
  if (kernel_names_.is_full()) kernel_names_.clear();
  const std::string* const known = kernel_names_.find(event.name);
  op.name = known != nullptr ? *known : kernel_names_.add(event.name, demangled(event.name));
  const Correlation launch = correlation_of(event);
  op.args = args_of(event);
  import_.add(op, launch);
}

// Steps that only a device tells of are frames, which the report takes for steps too.
void ToModel::finish() {
  if (has_host_steps_ || device_steps_.size() == 0) return;
  const Key thread = mix(stepping_process_, "steps");
  import_.catalog.threads.state({thread, stepping_process_, 0, "device steps"});
  import_.catalog.threads[thread].properties.emplace(made_up_property, "1");
  for (size_t i = 0; i < device_steps_.size(); ++i)
    import_.add(Mark{import_.new_id(), thread, MarkKind::frame, {"step"}, device_steps_[i]});
}

}  // namespace skein::xspace
