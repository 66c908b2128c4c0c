// What a default recording costs llama-server, and what a report of many generated tokens takes.
#include <fmt/core.h>

#include <cstdlib>
#include <sstream>
#include <thread>

#include "base/error.hpp"
#include "harness.hpp"
#include "tracers.hpp"

namespace skein::bench {
namespace {

void measure_llama(Session& session) {
  if (std::getenv("SKEIN_LLAMA") == nullptr) return Session::note("llama.cpp is not installed");
  const uint64_t turns = std::max<uint64_t>(session.scaled(40), 1);
  const std::string driver = SKEIN_SOURCE_DIR "/bench/peers/llama_turns.py";
  const unsigned cores = std::thread::hardware_concurrency();
  for (const unsigned threads : {std::max(cores - 1, 1U), cores}) {
    Session::note(fmt::format("Four clients, and {} of {} cores for the model", threads, cores));
    std::istringstream output(
        run({"python3", "-B", driver, session.scratch(""), std::to_string(turns),
             std::to_string(threads), skein_path(), "record", "--force", "-o",
             session.scratch("llama.skein"), "--require", "llama", "--"})
            .out);
    Series alone;
    Series recorded;
    Series kept;
    for (double without = 0, with = 0; output >> without >> with;) {
      alone.add(without);
      recorded.add(with);
      kept.add(with / without);
    }
    Session::show("Tokens a second, alone", alone, "");
    Session::show("Recorded", recorded, "");
    session.judge_at_least("Kept", 100 * kept.median(), "%", 98);
  }
}

void measure_tokens(Session& session) {
  constexpr uint64_t tokens = 200;
  const uint64_t count = session.scaled(1'000'000);
  Session::note(fmt::format("{} requests of {} tokens, 64 at a time, once", count, tokens));
  const std::string trace = session.scratch("tokens.skein");
  Series recording;
  Series reporting;
  Series bytes;
  recording.add(run({skein_path(), "record", "-o", trace, "--", workload_path("tokens"),
                     std::to_string(count), std::to_string(tokens)})
                    .wall_ns /
                1e9);
  const Usage report = run({skein_path(), "report", "--strict", "--json", trace});
  if (report.out.find(fmt::format("\"output\": {},", count * tokens)) == std::string::npos)
    throw Error("the trace lacks tokens", "see its findings");
  reporting.add(report.wall_ns / 1e9);
  bytes.add(static_cast<double>(std::filesystem::file_size(trace)) /
            static_cast<double>(count * tokens));
  Session::show("Recording them flat out", recording, "s");
  Session::show("  on disk, a token", bytes, "bytes");
  Session::show("The report", reporting, "s");
  session.judge("  memory", report.peak_mib, "MiB", 256);
}

const Benchmark of_llama("llama", measure_llama);
const Benchmark of_tokens("tokens", measure_tokens);

}  // namespace
}  // namespace skein::bench
