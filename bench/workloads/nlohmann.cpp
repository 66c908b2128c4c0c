// workload-nlohmann FILE EVENTS [launches]: builds a tree of trace events and dumps it, as AMD's
// JSON plugin does. The events have the members that Skein writes. It prints the nanoseconds that
// this took, without freeing the tree.
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <nlohmann/json.hpp>

int main(int argc, char** argv) try {
  if (argc < 3) throw std::invalid_argument("usage: workload-nlohmann FILE EVENTS [launches]");
  const auto started = std::chrono::steady_clock::now();
  nlohmann::json events = nlohmann::json::array();
  for (uint64_t i = 0, count = std::strtoull(argv[2], nullptr, 10); i < count; ++i) {
    const double time = static_cast<double>(i * 153) / 1000;
    nlohmann::json event = {{"ph", "X"},  {"name", "site 123"},
                            {"pid", 100}, {"tid", 101},
                            {"ts", time}, {"dur", static_cast<double>(100 + i % 900) / 1000}};
    const bool is_kernel = argc > 3 && i % 4 == 3;
    if (argc > 3) event["cat"] = is_kernel ? "skein.gpu_op.kernel" : "api";
    if (is_kernel) event["name"] = "void elementwise_kernel<12, float>(int, float*)";
    events.push_back(std::move(event));
    if (!is_kernel) continue;
    for (const char* phase : {"s", "f"}) {
      events.push_back({{"ph", phase},
                        {"name", "launch"},
                        {"cat", "skein"},
                        {"id", i},
                        {"pid", 100},
                        {"tid", 101},
                        {"ts", time}});
    }
  }
  nlohmann::json trace;
  trace["traceEvents"] = std::move(events);
  std::ofstream(argv[1]) << trace.dump();
  std::printf(
      "%.0f\n",
      std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - started).count());
  std::fflush(stdout);
  std::_Exit(0);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
