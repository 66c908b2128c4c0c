#include "formats/chrome/rocprof.hpp"

#include "base/numbers.hpp"
#include "formats/amd_names.hpp"

namespace skein::chrome {
namespace {

bool is_gpu_name(std::string_view name) {
  return name.starts_with("GPU") && parse_number<uint32_t>(name.substr(3));
}

}  // namespace

bool Rocprof::take(const Entry& entry) {
  // In version 2 the direction of a flow follows skewed clocks, and the events have an id anyway.
  if (entry.event.site.category == "DataFlow") return is_v2_;
  if (entry.event.phase != 'X') return false;
  for (const json::Node& arg : *entry.args) {
    if (arg.key == "BeginNs") return take_v1(entry);
    if (arg.key == "cid") return take_v2(entry);
    if (arg.key == "desc") return take_profile_data(entry);
  }
  return false;
}

void Rocprof::finish() {
  Catalog& catalog = context_.import.catalog;
  for (const auto& [key, place] : queues_) {
    const bool has_owner = !place.pid.empty() || catalog.processes.size() == 0;
    Process& process =
        catalog
            .processes[has_owner ? context_.group_of(place.pid) : catalog.processes.begin()->key];
    if (has_owner) process.pid = parse_number<int64_t>(place.pid).value_or(0);
    const Device device = {mix(2, place.device),
                           place.device.empty() ? "copy engines" : "GPU " + place.device, "HIP"};
    catalog.devices.state(device);
    catalog.queues.state({key, process.key, device.key, "queue " + place.queue});
  }
}

// Its rows are kinds of calls, and its times are cut to microseconds. The truth is in the
// arguments.
bool Rocprof::take_v1(const Entry& entry) {
  const json::Node& args = *entry.args;
  const std::optional<int64_t> begin = args["BeginNs"].integer();
  const std::optional<int64_t> end = args["EndNs"].integer();
  if (!begin || !end || !is_valid_span(*begin, 0) || !is_valid_span(*end, 0)) return false;
  TrackEvent event = entry.event;
  event.time = *begin;
  event.duration = *end - *begin;
  event.args = context_.args_of(args, {"BeginNs", "EndNs", "DurationNs", "Name", "pid", "tid"});

  const std::string_view device =
      args["dev-id"].is_set() ? args["dev-id"].text : args["gpu-id"].text;
  const bool is_copy = group_name(entry) == "COPY" || event.site.name.starts_with("async-copy");
  FlowTarget target;
  if (!device.empty() || is_copy) {
    const std::string_view queue = args["queue-id"].is_set() ? args["queue-id"].text : entry.tid;
    const GpuOpKind kind =
        amd_op_kind(event.site.name).value_or(is_copy ? GpuOpKind::copy : GpuOpKind::kernel);
    target = {add_op(event, kind,
                     {std::string(device), std::string(queue), std::string(args["pid"].text)}, 0),
              true};
  } else {
    if (args["pid"].is_set() && args["tid"].is_set())
      event.row = context_.row_of(args["pid"].text, args["tid"].text);
    target = context_.events.add(event);
  }
  // Flows name the rows and the times of the file.
  const Nanos start = *begin / 1000 * 1000;
  if (target.is_gpu_op || may_launch(event.site.name))
    context_.import.add_flow_target(entry.event.row, target, start, *end - start);
  return true;
}

bool Rocprof::take_v2(const Entry& entry) {
  const std::string_view category = entry.event.site.category;
  const bool is_kernel = category == "GPU" || category == "gpu";
  if (!is_kernel && category != "CPU" && category != "COPY" && category != "HIPBLITKERNELS")
    return false;
  is_v2_ = true;
  const int64_t id = (*entry.args)["cid"].integer().value_or(0);
  const Correlation correlation = correlation_in(2, id);
  TrackEvent event = entry.event;
  event.args = context_.args_of(*entry.args);
  if (category == "CPU") {
    context_.events.tracks.use(event.row, Tracks::Use::thread);
    context_.import.add_zone({context_.import.new_id(), event.row, event.site, event.time,
                              event.duration, false, event.args},
                             may_launch(event.site.name) ? correlation : 0);
  } else if (category == "COPY") {
    add_op(event, GpuOpKind::copy, {"", std::string(entry.tid)}, correlation);
  } else {
    // The rows of kernels count devices from 1.
    const int64_t device =
        parse_number<int32_t>(entry.tid).value_or(1) - int64_t{is_kernel ? 1 : 0};
    add_op(event,
           is_kernel ? GpuOpKind::kernel : amd_op_kind(event.site.name).value_or(GpuOpKind::other),
           {std::to_string(device), "0"}, correlation);
  }
  return true;
}

bool Rocprof::take_profile_data(const Entry& entry) {
  const std::optional<GpuOpKind> kind = amd_op_kind((*entry.args)["desc"].text);
  const bool has_small_pid = parse_number<uint8_t>(entry.pid).has_value();
  if (!is_gpu_name(group_name(entry)) && !(kind && has_small_pid)) return false;
  TrackEvent event = entry.event;
  event.args = context_.args_of(*entry.args);
  const EventId id =
      add_op(event, kind.value_or(amd_op_kind(event.site.name).value_or(GpuOpKind::kernel)),
             {std::string(entry.pid), std::string(entry.tid)}, 0);
  context_.import.add_flow_target(event.row, {id, true}, event.time, event.duration);
  return true;
}

EventId Rocprof::add_op(const TrackEvent& event, GpuOpKind kind, const GpuRow& place,
                        Correlation launch) {
  const Key queue = mix(mix(mix(2, place.device), place.queue), place.pid);
  queues_.try_emplace(queue, place);
  const EventId id = context_.import.new_id();
  context_.import.add(
      GpuOp{id, queue, kind, event.site.name, event.time, event.duration, 0, 0, event.args},
      launch);
  return id;
}

std::string_view Rocprof::group_name(const Entry& entry) {
  return context_.events.tracks.group(context_.group_of(entry.pid)).name;
}

}  // namespace skein::chrome
