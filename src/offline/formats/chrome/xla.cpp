#include "formats/chrome/xla.hpp"

#include "base/numbers.hpp"
#include "model/words.hpp"

namespace skein::chrome {
namespace {

// The profiler says what each piece of work is in an argument of this name.
std::optional<GpuOpKind> kind_by_details(const json::Node& args) {
  for (const json::Node& arg : args) {
    if (!arg.key.ends_with("_details")) continue;
    if (arg.key == "kernel_details") return GpuOpKind::kernel;
    if (arg.key == "memcpy_details") return GpuOpKind::copy;
    if (arg.key == "memset_details") return GpuOpKind::fill;
  }
  return std::nullopt;
}

std::string_view digits_at_start(std::string_view text) {
  return text.substr(0, text.find_first_not_of("0123456789"));
}

// From details such as "kind_src:pinned kind_dst:device size:4096 dest:0".
uint64_t bytes_in(const json::Node& args) {
  for (const std::string_view details :
       {args["memcpy_details"].text, args["memset_details"].text}) {
    for (const std::string_view key : {"size:", "num_bytes:"}) {
      if (const size_t at = details.find(key); at != std::string_view::npos)
        return parse_number<uint64_t>(digits_at_start(details.substr(at + key.size()))).value_or(0);
    }
  }
  return 0;
}

}  // namespace

// The name may follow that of a host, or "/job:localhost/replica:0/task:0".
void Xla::note_process(const Entry& entry, std::string_view name) {
  for (const std::string_view mark : {"/device:GPU:", "/gpu:"}) {
    const size_t at = name.find(mark);
    if (at == std::string_view::npos) continue;
    const std::string_view number = digits_at_start(name.substr(at + mark.size()));
    std::string_view part = name.substr(at + mark.size() + number.size());
    // TensorFlow 1 shows there how the host schedules the GPU's work.
    if (number.empty() || part == " Compute" || part.ends_with(" Tensors")) return;
    part = part.starts_with('/') ? part.substr(1, part.find(' ') - 1) : "";
    planes_[std::string(entry.pid)] = {std::string(number), std::string(part)};
  }
}

bool Xla::take(const Entry& entry) {
  const TrackEvent& event = entry.event;
  if (event.phase != 'X' || event.site.category.starts_with("skein.")) return false;
  const json::Node& args = *entry.args;
  const std::optional<int64_t> id = args["correlation_id"].integer();
  const Correlation correlation = correlation_in(mix(3, context_.scope), id.value_or(0));

  auto plane = planes_.find(entry.pid);
  // The names may come after the events.
  if (plane == planes_.end() && id && kind_by_details(args) && !args["device_id"].is_set())
    plane = planes_.try_emplace(std::string(entry.pid), Plane{std::string(entry.pid)}).first;
  if (plane != planes_.end()) {
    add_work(entry, plane->second, correlation);
    return true;
  }
  if (!id) return false;
  context_.events.tracks.use(event.row, Tracks::Use::thread);
  context_.import.add_zone({context_.import.new_id(), event.row, event.site, event.time,
                            event.duration, false, context_.args_of(args)},
                           correlation);
  return true;
}

// Lines such as "XLA Ops" and "Steps" are derived from the streams. TensorFlow 1 has the kernels of
// all streams together, the copies together, and both again by stream.
std::optional<GpuOpKind> Xla::kind_of(const Entry& entry, const Plane& plane) {
  if (plane.part == "stream:all") return GpuOpKind::kernel;
  if (plane.part == "memcpy") return GpuOpKind::copy;
  if (!plane.part.empty()) return std::nullopt;
  const std::string_view line = context_.events.tracks.row(entry.event.row).name;
  if (has_any(line, {"XLA", "TensorFlow", "Framework"})) return std::nullopt;
  if (!line.starts_with("Stream")) return kind_by_details(*entry.args);
  const std::string_view name = entry.event.site.name;
  const GpuOpKind unless_copy = name.starts_with("Memset") ? GpuOpKind::fill : GpuOpKind::kernel;
  return kind_by_details(*entry.args)
      .value_or(name.starts_with("Memcpy") ? GpuOpKind::copy : unless_copy);
}

void Xla::add_work(const Entry& entry, const Plane& plane, Correlation launch) {
  const TrackEvent& event = entry.event;
  Import& import = context_.import;
  queues_.try_emplace(event.row, &plane);
  const Args args = context_.args_of(*entry.args);
  if (const std::optional<GpuOpKind> kind = kind_of(entry, plane)) {
    import.add(GpuOp{import.new_id(), event.row, *kind, event.site.name, event.time, event.duration,
                     bytes_in(*entry.args), 0, args},
               launch);
  } else {
    import.add(GpuRange{import.new_id(), event.row, GpuRangeKind::label, event.site.name,
                        event.time, event.duration, 0, false, args},
               0);
  }
}

void Xla::finish() {
  Catalog& catalog = context_.import.catalog;
  for (const auto& [key, plane] : queues_) {
    const Tracks::Row& row = context_.events.tracks.row(key);
    // The GPUs of several hosts have the same numbers, but each is a process of its own.
    const Key device = plane->part.empty() ? row.group : mix(mix(3, context_.scope), plane->number);
    catalog.devices.state({device, "GPU " + plane->number});
    const Key process = catalog.processes.size() > 0 ? catalog.processes.begin()->key
                                                     : catalog.processes[row.group].key;
    catalog.queues.state({key, process, device, plane->part.empty() ? row.name : plane->part});
    context_.import.doubt_owner(key);
  }
}

}  // namespace skein::chrome
