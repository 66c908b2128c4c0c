// The readers of the sampling profilers' files. An input is a file.
#include <algorithm>

#include "fuzz/targets.hpp"
#include "fuzz/use.hpp"
#include "io/formats.hpp"
#include "io/input.hpp"

namespace skein::fuzz {
namespace {

bool import_profile(std::string_view input) {
  constexpr std::array formats = {"pprof", "perf-script", "cpuprofile", "speedscope"};
  const std::string path = saved("profile", input);
  if (std::ranges::count(formats, io::format_of(io::open_input(path, {})).name) == 0) return false;
  use_trace(path, input.size());
  return true;
}

std::vector<std::string> profile_seeds() {
  std::vector<std::string> seeds = {
      "app 1/2 [0] 1.5: 100 cycles:\n\t10 f+0x1 (inlined)\n  a.c:3\n\t20 [unknown] (/a)\n\n"
      "app 1/2 [0] 1.6: 100 cycles: 30 g (/a)\napp 1/2 [0] 1.7: sched:switch: x\n",
      R"json({"nodes":[{"id":1,"callFrame":{"functionName":"(root)"},"children":[2]},{"id":2,"callFrame":
{"functionName":"","url":"a.js","lineNumber":1}}],"startTime":1,"samples":[2,1],"timeDeltas":[1,2]})json",
      R"({"shared":{"frames":[{"name":"a"}]},"profiles":[{"unit":"bytes","samples":[[0,0]],"weights":[3]}]})",
      R"({"shared":{"frames":[{"name":"a"}]},"profiles":[{"unit":"seconds","endValue":3,"events":
[{"type":"O","frame":0,"at":1},{"type":"C","frame":0,"at":2}]}]})"};
  // A mutation of a compressed file would only test zlib.
  for (const std::string& gzipped : samples_as("pprof")) {
    const Input input = io::open_input(saved("seed", gzipped), {});
    seeds.push_back(input.file.read_at(0, input.file.size()));
  }
  return seeds;
}

}  // namespace

const Target profiles_target = {"profiles", import_profile, profile_seeds};

}  // namespace skein::fuzz
