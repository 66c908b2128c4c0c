// Whether the diagnosis names the planted causes of tests/causes, and what removing each saves.
#include <fmt/core.h>

#include "harness.hpp"
#include "tracers.hpp"

namespace skein::bench {
namespace {

void measure_causes(Session& session) {
  constexpr const char* scorer = SKEIN_SOURCE_DIR "/tests/causes/score.py";
  const bool is_quick = session.scaled(1'000'000) < 1'000'000;
  const Usage score = try_run({scorer, skein_path(), is_quick ? "native-uploader" : ".",
                               "--savings", is_quick ? "1" : "3"});
  fmt::print("{}{}", score.out, score.err);
  constexpr int lacks_tools = 77;
  const bool has_missed = score.status != 0 && score.status != lacks_tools;
  session.judge("Runs of the suite that missed a target", has_missed ? 1 : 0, "", 0);
}

const Benchmark causes_benchmark("causes", measure_causes);

}  // namespace
}  // namespace skein::bench
