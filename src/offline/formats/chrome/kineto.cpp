#include "formats/chrome/kineto.hpp"

#include <fmt/core.h>
#include "model/vocabulary.hpp"

namespace skein::chrome {
namespace {

std::optional<GpuOpKind> op_kind(std::string_view category, std::string_view name) {
  if (category == "kernel" || category == "Kernel") return GpuOpKind::kernel;
  if (category == "gpu_memcpy" || category == "Memcpy") return GpuOpKind::copy;
  if (category == "gpu_memset" || category == "Memset") return GpuOpKind::fill;
  if (category == "mtia_ccp_events" && !name.starts_with("event_"))
    return name.starts_with("dma_") ? GpuOpKind::copy : GpuOpKind::kernel;
  return std::nullopt;
}

// These share the rows of GPU work, and are none.
bool is_range(std::string_view category) {
  return category == "gpu_user_annotation" || category == "cuda_sync" ||
         category == "cuda_profiler_range" || category == "mtia_ccp_events" ||
         category == "cuda_event";
}

// Other tracers use "kernel" for other things.
bool mentions_gpu(const json::Node& args) {
  return args["correlation"].is_set() || args["stream"].is_set() || args["device"].is_set() ||
         args["External id"].is_set();
}

bool is_call(std::string_view category) {
  return category.ends_with("_runtime") || category.ends_with("_driver") || category == "Runtime";
}

// Flows do not tell launches well: many are missing, and many lack their start.
Correlation correlation_of(const json::Node& args, uint64_t scope) {
  const int64_t number = args["correlation"].integer().value_or(0);
  return correlation_in(mix(scope, args["rank"].integer().value_or(0)), number);
}

}  // namespace

bool Kineto::take(const Entry& entry) {
  const Site& site = entry.event.site;
  note_row(entry);
  switch (entry.event.phase) {
    case 'X':
      return take_slice(entry);
    case 's':
    case 'f':
      return site.category == "ac2g" || site.category == "async_gpu" ||
             site.category == "async_cpu_to_gpu" ||
             (site.category == "async" && site.name == "launch");
    case 'i':
      if (site.name != "[memory]" || !(*entry.args)["Bytes"].integer()) return false;
      add_memory_event(entry);
      return true;
    default:
      return false;
  }
}

void Kineto::set_devices(const json::Node& properties) {
  for (const json::Node& device : properties)
    models_[std::string(id_in(device["id"]))] = device["name"].text;
}

void Kineto::note_row(const Entry& entry) {
  const auto [name, category] = std::pair(entry.event.site.name, entry.event.site.category);
  if (entry.pid.empty() || entry.pid[0] < '0' || entry.pid[0] > '9') {
    if (category == "Trace" || category == "overhead" || name == "Record Window End" ||
        name.starts_with("Iteration Start: "))
      own_rows_.insert(entry.event.row);
  } else if (entry.pid == "0" && category == "python_function") {
    rows_without_pid_.insert(entry.event.row);
  } else if (program_row_ == 0 &&
             (category == "cpu_op" || category == "Operator" || category == "user_annotation" ||
              category == "python_function" || is_call(category))) {
    program_row_ = entry.event.row;
  }
}

void Kineto::adopt_own_rows() {
  Tracks& tracks = context_.events.tracks;
  if (program_row_ == 0) return own_rows_.clear();
  for (const std::set<Key>* rows : {&own_rows_, &rows_without_pid_}) {
    for (const Key row : *rows) tracks.row(row).group = tracks.row(program_row_).group;
  }
}

void Kineto::finish() {
  Catalog& catalog = context_.import.catalog;
  for (const Key row : own_rows_) {
    if (catalog.threads.contains(row))
      catalog.threads[row].properties.emplace(made_up_property, "1");
  }
  for (const auto& [key, stream] : streams_) {
    const Rank rank = stream.rank ? stream.rank : rank_;
    // Each rank counts devices in its own way, and may be on another host.
    Device device = {mix(rank.value_or(-1), stream.device),
                     fmt::format("{} {}", stream.kind, stream.device), std::string(api_)};
    if (rank) device.name = fmt::format("rank {} {}", *rank, device.name);
    if (!models_[stream.device].empty()) device.name += ": " + models_[stream.device];
    catalog.devices.state(device);
    catalog.queues.state({key, process_for(stream.rank), device.key, stream.name});
    if (stream.is_streamless) catalog.queues[key].properties.emplace(streamless_property, "1");
    context_.import.doubt_owner(key);
  }
  const auto set_rank = [&](Key process, int64_t rank) {
    catalog.processes[process].properties.try_emplace(std::string(rank_property),
                                                      std::to_string(rank));
  };
  for (const auto& [rank, thread] : callers_) {
    if (rank) set_rank(catalog.threads[thread].process, *rank);
  }
  for (const Process& process : catalog.processes) {
    if (rank_) set_rank(process.key, *rank_);
  }
}

bool Kineto::take_slice(const Entry& entry) {
  const TrackEvent& event = entry.event;
  const std::string_view category = event.site.category;
  const json::Node& args = *entry.args;
  Import& import = context_.import;
  if (const std::optional<GpuOpKind> kind = op_kind(category, event.site.name)) {
    if (category.find('_') == std::string_view::npos && !mentions_gpu(args)) return false;
    const std::string_view size = category.starts_with("mtia") ? "size" : "bytes";
    import.add(GpuOp{import.new_id(), queue_of(entry), *kind, event.site.name, event.time,
                     event.duration, static_cast<uint64_t>(args[size].integer().value_or(0)), 0,
                     context_.args_of(args, {size})},
               correlation_of(args, context_.scope));
    return true;
  }
  if (is_range(category)) {
    const GpuRangeKind kind =
        category == "gpu_user_annotation" ? GpuRangeKind::zone : GpuRangeKind::label;
    import.add(GpuRange{import.new_id(), queue_of(entry), kind, event.site.name, event.time,
                        event.duration, 0, false, context_.args_of(args)},
               correlation_of(args, context_.scope));
    return true;
  }
  const Correlation correlation = is_call(category) ? correlation_of(args, context_.scope) : 0;
  if (correlation != 0) add_call(entry, correlation);
  return correlation != 0;
}

void Kineto::add_call(const Entry& entry, Correlation correlation) {
  const TrackEvent& event = entry.event;
  callers_.try_emplace((*entry.args)["rank"].integer(), event.row);
  if (event.site.name.starts_with("cu")) api_ = "CUDA";
  if (event.site.name.starts_with("hip")) api_ = "HIP";
  context_.events.tracks.use(event.row, Tracks::Use::thread);
  context_.import.add_zone({context_.import.new_id(), event.row, event.site, event.time,
                            event.duration, false, context_.args_of(*entry.args)},
                           correlation);
}

void Kineto::add_memory_event(const Entry& entry) {
  const json::Node& args = *entry.args;
  const int64_t bytes = *args["Bytes"].integer();
  const bool is_host = args["Device Type"].integer().value_or(0) == 0;
  const std::string pool = is_host ? "CPU" : "GPU " + std::string(id_in(args["Device Id"]));
  context_.events.tracks.use(entry.event.row, Tracks::Use::thread);
  context_.import.add(
      Allocation{entry.event.row, bytes < 0 ? AllocationKind::free : AllocationKind::allocate, pool,
                 entry.event.time, 0, static_cast<uint64_t>(args["Addr"].integer().value_or(0)),
                 bytes < 0 ? 0 - static_cast<uint64_t>(bytes) : bytes,
                 context_.args_of(args, {"Bytes", "Addr", "Device Type", "Device Id"})});
}

// On these rows the pid is the device, unless ranks were merged, and the tid is the stream.
Key Kineto::queue_of(const Entry& entry) {
  const json::Node& args = *entry.args;
  const auto [stream, is_new] = streams_.try_emplace(entry.event.row);
  if (!is_new) return entry.event.row;
  const bool is_mtia = entry.event.site.category.starts_with("mtia");
  std::string_view device = entry.pid;
  for (const std::string_view key : {"pid_raw", "device"})
    device = args[key].is_set() ? id_in(args[key]) : device;
  std::string_view number = is_mtia && args["stream"].is_set() ? args["stream"].text : entry.tid;
  if (number.starts_with("stream ")) number.remove_prefix(7);
  const bool is_streamless = is_mtia && !args["stream"].is_set();
  stream->second = {args["rank"].integer(), std::string(device),
                    (is_streamless ? "engine " : "stream ") + std::string(number),
                    is_mtia ? "MTIA" : "GPU", is_streamless};
  return entry.event.row;
}

Key Kineto::process_for(Rank rank) {
  Catalog& catalog = context_.import.catalog;
  if (const auto caller = callers_.find(rank); caller != callers_.end())
    return catalog.threads[caller->second].process;
  if (!rank && catalog.processes.size() > 0) return catalog.processes.begin()->key;
  Process& process = catalog.processes[mix(1, rank.value_or(-1))];
  if (rank) {
    process.name = fmt::format("rank {}", *rank);
    process.properties.emplace(rank_property, std::to_string(*rank));
  }
  return process.key;
}

}  // namespace skein::chrome
