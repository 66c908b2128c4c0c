#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "base/error.hpp"
#include "harness.hpp"

namespace skein::bench {
namespace {

struct Options {
  double scale = 1;
  int rounds = 3;
  std::vector<const Benchmark*> chosen;
};

Error usage_error(std::string_view word) {
  std::string usage = "usage: bench/run [--quick] [--scale FRACTION] [--rounds N]";
  for (const Benchmark* benchmark : Benchmark::all())
    usage += fmt::format(" [{}]", benchmark->name);
  return {"cannot use " + in_quotes(word), usage};
}

Options parse(const std::vector<std::string>& words) {
  Options options;
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    const char* value = i + 1 < words.size() ? words[i + 1].c_str() : "";
    const auto named = std::ranges::find(Benchmark::all(), word, &Benchmark::name);
    if (word == "--quick") {
      options.scale = 0.01;
    } else if (word == "--scale" && std::atof(value) > 0) {
      options.scale = std::atof(words[++i].c_str());
    } else if (word == "--rounds" && std::atoi(value) > 0) {
      options.rounds = std::atoi(words[++i].c_str());
    } else if (named != Benchmark::all().end()) {
      options.chosen.push_back(*named);
    } else {
      throw usage_error(word);
    }
  }
  if (options.chosen.empty()) options.chosen = Benchmark::all();
  return options;
}

int run_benchmarks(const Options& options) {
  fmt::print("Medians of {} interleaved rounds, with the lowest and the highest.\n",
             options.rounds);
  if (options.scale != 1) fmt::print("Scaled by {}; the targets are for 1.\n", options.scale);
  bool missed = false;
  std::vector<std::string_view> failed;
  for (const Benchmark* benchmark : options.chosen) {
    fmt::print("\n{}\n", benchmark->name);
    Session session(options.scale, options.rounds);
    // A run takes an hour, so a peer that fails must not cost the figures of all that follow.
    try {
      benchmark->function(session);
    } catch (const std::exception& error) {
      Session::note(fmt::format("FAILED: {}", error.what()));
      failed.push_back(benchmark->name);
    }
    missed |= session.targets_missed() > 0;
  }
  if (!failed.empty()) {
    throw Error(fmt::format("could not measure {}", fmt::join(failed, ", ")),
                "the reasons are in the lines marked FAILED");
  }
  return missed ? 1 : 0;
}

}  // namespace
}  // namespace skein::bench

// Exits with 1 if a target was missed, and with 2 if something could not be measured.
int main(int argc, char** argv) try {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  return skein::bench::run_benchmarks(skein::bench::parse({argv + 1, argv + argc}));
} catch (const std::exception& error) {
  std::fprintf(stderr, "skein-bench: %s\n", error.what());
  return 2;
}
