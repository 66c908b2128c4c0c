#include "tracers.hpp"

#include <fmt/core.h>
#include <simdjson.h>

#include <sstream>
#include <stdexcept>

namespace skein::bench {
namespace {

namespace fs = std::filesystem;

Cost cost_of(const Usage& usage, const Workload& workload, uintmax_t bytes) {
  double loop_ns = 0;
  double peak_kib = 0;
  if (!(std::istringstream(usage.out) >> loop_ns >> peak_kib)) {
    throw std::runtime_error("the workload printed no result: " + usage.out + usage.err);
  }
  const auto zones = static_cast<double>(workload.zones);
  return {loop_ns / zones, usage.cpu_ns / zones, static_cast<double>(bytes) / zones,
          peak_kib / 1024, usage.peak_mib};
}

uintmax_t bytes_in(const fs::path& folder) {
  uintmax_t bytes = 0;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) bytes += entry.file_size();
  }
  return bytes;
}

uint64_t zones_reported(const std::string& trace) {
  simdjson::dom::parser parser;
  return parser.parse(run({skein_path(), "report", trace, "--json"}).out)["totals"]["zones"];
}

}  // namespace

std::string workload_path(const std::string& name) {
  return SKEIN_BUILD_DIR "/bench/bin/workload-" + name;
}

std::string skein_path() {
  return SKEIN_BUILD_DIR "/bin/skein";
}

Cost run_alone(const std::string& tracer, const Workload& workload) {
  return cost_of(run({workload_path(tracer), workload.shape, std::to_string(workload.zones)}),
                 workload, 0);
}

Cost record(const Workload& workload, const std::string& trace) {
  const Usage usage = run({skein_path(), "record", "-o", trace, "--", workload_path("skein"),
                           workload.shape, std::to_string(workload.zones)});
  if (const uint64_t count = zones_reported(trace); count != workload.zones) {
    throw std::runtime_error(fmt::format("the trace holds {} of {} zones", count, workload.zones));
  }
  return cost_of(usage, workload, fs::file_size(trace));
}

Peer::Peer(const Session& session, std::string name, std::string title)
    : name_(std::move(name)), title_(std::move(title)), folder_(session.scratch(name_)) {
  if (!fs::exists(workload_path(name_))) {
    Session::note(title_ + " is skipped: its library was not found when this was built");
    return;
  }
  const Usage idle = try_run(command({"empty", 0}));
  if (idle.status != 0) {
    Session::note(title_ +
                  " is skipped: " + idle.err.substr(0, idle.err.find_last_not_of('\n') + 1));
    return;
  }
  if (bytes_in(folder_) == 0) {
    Session::note(title_ + " is skipped: without its collector on the PATH it is not at its best");
    return;
  }
  idle_cpu_ns_ = idle.cpu_ns;
  fs::remove_all(folder_);
}

Words Peer::command(const Workload& workload) const {
  return {SKEIN_SOURCE_DIR "/bench/peers/" + name_, folder_, workload_path(name_), workload.shape,
          std::to_string(workload.zones)};
}

std::optional<Cost> Peer::record(const Workload& workload) const {
  if (!idle_cpu_ns_) return std::nullopt;
  Usage usage = run(command(workload));
  usage.cpu_ns -= *idle_cpu_ns_;
  return cost_of(usage, workload, bytes_in(folder_));
}

}  // namespace skein::bench
