#include "memory/support.hpp"

#include <fmt/core.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <fstream>
#include <sstream>

namespace skein::test {

Profile::Profile(const Words& command, const Words& options, const Words& wrapper)
    : outcome(run(for_preloading() + wrapper + recording(path, command, options))),
      report(report_of(path)) {}

questions::MemoryUse Profile::use_of(std::string_view function) const {
  questions::MemoryUse sum;
  for (const questions::MemoryRow& row : report.memory.functions) {
    if (row.name == function) sum += row.use;
  }
  return sum;
}

questions::FunctionRow Profile::samples_of(std::string_view function) const {
  for (const questions::FunctionRow& row : report.samples.functions) {
    if (row.name == function) return row;
  }
  return {};
}

std::vector<questions::FrameRow> Profile::stack_with(std::string_view function) const {
  for (const questions::StackRow& row : report.memory.stacks) {
    if (std::ranges::count(functions_of(row.frames), function) > 0) return row.frames;
  }
  return {};
}

Counts Profile::folded(const Words& options) const {
  std::istringstream lines(
      run(Words{skein_path(), "export", path, "--format", "folded", "-o", "-"} + options).out);
  Counts weights;
  for (std::string line; std::getline(lines, line);)
    weights[line.substr(0, line.rfind(' '))] = std::stoull(line.substr(line.rfind(' ')));
  return weights;
}

std::string text_of(const questions::MemoryUse& use) {
  return fmt::format("blocks {}, allocated {}, peak {}, leaked {} in {}, temporary {}", use.blocks,
                     use.allocated, use.peak, use.leaked, use.leaked_blocks, use.temporary_blocks);
}

Words functions_of(const std::vector<questions::FrameRow>& frames) {
  Words names;
  for (const questions::FrameRow& row : frames) names.push_back(row.frame.function);
  return names;
}

uint64_t weight_with(const Counts& folded, std::string_view part) {
  uint64_t sum = 0;
  for (const auto& [stack, weight] : folded)
    sum += stack.find(part) != std::string::npos ? weight : 0;
  return sum;
}

bool kernel_allows_sampling() {
  int level = 3;
  std::ifstream("/proc/sys/kernel/perf_event_paranoid") >> level;
  perf_event_attr clock = {.type = PERF_TYPE_SOFTWARE, .size = sizeof clock};
  clock.exclude_kernel = 1;
  const File event(static_cast<int>(syscall(SYS_perf_event_open, &clock, 0, -1, -1, 0)), "");
  return level <= 2 && event.is_open();
}

}  // namespace skein::test
