#include "answers/support.hpp"

namespace skein::test {
namespace {

std::string text_of(const auto& cell) {
  if (cell.is_null()) return "";
  return cell.is_string() ? cell.template get<std::string>() : cell.dump();
}

}  // namespace

void Simulation::work(std::string_view zone_name, Nanos time) {
  zone(now, now + time, zone_name);
  now += time;
}

void Simulation::launch(std::string_view name, Nanos time, GpuOpKind kind, uint64_t bytes) {
  const EventId call = zone(now, now + 5 * us, "cudaLaunchKernel");
  now += 5 * us;
  const Nanos start = std::max(gpu_free + us, now + 3 * us);
  kernel(start, gpu_free = start + time, name, call);
  parcel().gpu_ops.back().kind = kind;
  parcel().gpu_ops.back().bytes = bytes;
}

void Simulation::wait() {
  work("cudaStreamSynchronize", std::max<Nanos>(gpu_free - now, 0) + 4 * us);
}

std::string Simulation::saved() {
  save(scratch / "simulation.skein");
  return scratch / "simulation.skein";
}

Rows fields_of(const nlohmann::json& rows, const Words& fields) {
  Rows lines;
  for (const nlohmann::json& row : rows) {
    std::string line;
    for (const std::string& field : fields)
      line += "|" + text_of(row.value(field, nlohmann::json()));
    lines.push_back(line.substr(1));
  }
  return lines;
}

Rows ask_skein(const Words& arguments, const std::string& query) {
  const Outcome outcome = run(Words{skein_path(), "sql", "--json", "-q", query} + arguments);
  if (outcome.status != 0) throw std::runtime_error(outcome.err);
  Rows lines;
  for (const auto& row : nlohmann::ordered_json::parse(outcome.out)) {
    std::string line;
    for (const auto& cell : row) line += "|" + text_of(cell);
    lines.push_back(line.substr(1));
  }
  return lines;
}

}  // namespace skein::test
