#pragma once

#include <algorithm>
#include <map>

#include "capture/support.hpp"

namespace skein::test {

// `release` is as in stand_in.hpp. The real library behind it leaks.
inline Words host(const char* scenario, const std::string& release = "") {
  return {"env",
          "LSAN_OPTIONS=detect_leaks=0",
          "SKEIN_CUPTI=" + in_build("tests/lib/libcupti_stand_in.so"),
          "CUPTI_STAND_IN=" + release,
          program_path("cuda_host"),
          scenario};
}

using Counts = std::map<std::string, int>;

inline Counts kernels_of(const Trace& trace) {
  Counts counts;
  for (const GpuOp& op : trace.events.gpu_ops) {
    if (op.kind == GpuOpKind::kernel) ++counts[std::string(op.name)];
  }
  return counts;
}

// With their pieces joined.
inline std::vector<Gap> unwatched_stretches(const Trace& trace) {
  std::vector<Gap> pieces = trace.events.gaps;
  std::ranges::sort(pieces, {}, &Gap::start);
  std::vector<Gap> stretches;
  for (const Gap& piece : pieces) {
    EXPECT_EQ(piece.kind, GapKind::gpu_unwatched);
    if (stretches.empty() || stretches.back().end() != piece.start) {
      stretches.push_back(piece);
    } else {
      stretches.back().duration += piece.duration;
    }
  }
  return stretches;
}

}  // namespace skein::test
