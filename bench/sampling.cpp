// What samples and waits cost programs that know nothing of Skein, beside perf and samply.
#include <fmt/core.h>

#include <fstream>
#include <span>

#include "command.hpp"
#include "harness.hpp"
#include "tracers.hpp"

namespace skein::bench {
namespace {

Words joined(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

bool is_installed(const std::string& program) {
  return try_run({"sh", "-c", "command -v " + program}).status == 0;
}

// `command` makes its files anew each time.
void compare(Session& session, std::string_view title, const std::function<Words()>& command) {
  struct Profiler {
    std::string name;
    Words prefix;
    double wall_target = 0;
    double cpu_target = 0;
    Series wall_s;
    Series cpu_s;
  };
  const std::string output = session.scratch("profile");
  std::vector<Profiler> profilers = {
      {"Alone"},
      {"Skein", {skein_path(), "record", "-o", output, "--"}, 1.02, 1.05},
      {"Skein --sample", {skein_path(), "record", "--sample", "-o", output, "--"}, 1.05, 1.10},
      {"perf record -g", {"perf", "record", "-q", "-g", "-N", "-o", output, "--"}},
      {"samply", {"samply", "record", "--save-only", "-o", output, "--"}}};
  Session::note(title);
  std::erase_if(profilers, [](const Profiler& each) {
    const bool is_missing =
        each.wall_target == 0 && !each.prefix.empty() &&
        (!is_installed(each.prefix[0]) || try_run(joined(each.prefix, {"true"})).status != 0);
    if (is_missing) Session::note(each.name + " is not installed, or does not work here");
    return is_missing;
  });

  std::vector<std::function<void()>> steps;
  steps.reserve(profilers.size());
  for (Profiler& profiler : profilers) {
    steps.emplace_back([&] {
      const Usage usage = run(joined(profiler.prefix, command()));
      profiler.wall_s.add(usage.wall_ns / 1e9);
      profiler.cpu_s.add(usage.cpu_ns / 1e9);
    });
  }
  session.interleave(steps);
  const Profiler& alone = profilers[0];
  Session::show("Alone: wall time", alone.wall_s, "s");
  for (const Profiler& profiler : std::span(profilers).subspan(1)) {
    const double wall = profiler.wall_s.median() / alone.wall_s.median();
    const double cpu = profiler.cpu_s.median() / alone.cpu_s.median();
    if (profiler.wall_target == 0) {
      Session::note(fmt::format("{}: {:.2f} times the wall time, {:.2f} times the CPU",
                                profiler.name, wall, cpu));
      continue;
    }
    session.judge(profiler.name + ": wall time, over that alone", wall, "x", profiler.wall_target);
    session.judge(profiler.name + ": all CPU, over that alone", cpu, "x", profiler.cpu_target);
  }
}

void measure_programs(Session& session) {
  compare(session, "A compile", [&] {
    const std::string source = session.scratch("a.cpp");
    std::ofstream(source)
        << "#include <regex>\n"
           "bool f(const char* s) { return std::regex_match(s, std::regex(s)); }\n"
           "bool g(const wchar_t* s) { return std::regex_match(s, std::wregex(s)); }\n";
    return Words{"g++", "-O2", "-g", "-c", source, "-o", session.scratch("a.o")};
  });
  compare(session, "A CPU loop", [&] {
    return Words{workload_path("unmodified"), "loop",
                 std::to_string(session.scaled(4'000'000'000))};
  });
  if (!is_installed("redis-server")) return Session::note("Redis is not installed");
  compare(session, "redis-server under redis-benchmark, both recorded", [&] {
    return Words{"sh", "-c",
                 R"(redis-server --port 0 --unixsocket "$0" --save "" >/dev/null &
                    until [ -S "$0" ]; do sleep 0.01; done
                    redis-benchmark -s "$0" -q -t set,get -n "$1" && redis-cli -s "$0" shutdown; wait)",
                 session.scratch("redis"), std::to_string(session.scaled(600'000))};
  });
}

void measure_sleepers(Session& session) {
  constexpr double hour_s = 3600;
  const uint64_t seconds = std::max<uint64_t>(session.scaled(20), 1);
  const std::string trace = session.scratch("sleepers.skein");
  Series percent;
  Series megabytes;
  session.interleave({[&] {
    const Words program = {workload_path("unmodified"), "sleep", std::to_string(seconds)};
    // Its threads cost the same however long they sleep.
    const double alone_ns = run({program[0], "sleep", "1"}).cpu_ns;
    const Usage usage = run(joined({skein_path(), "record", "-o", trace, "--"}, program));
    percent.add(100 * (usage.cpu_ns - alone_ns) / usage.wall_ns);
    megabytes.add(static_cast<double>(std::filesystem::file_size(trace)) / 1e6 * hour_s /
                  static_cast<double>(seconds));
  }});
  Session::note("200 sleeping threads, from the start of a recording, when it is not yet thinned");
  session.judge("Added CPU, of one core", percent.median(), "%", 1);
  session.judge("An hour at that rate", megabytes.median(), "MB", 20);
}

void measure_sampling(Session& session) {
  measure_programs(session);
  measure_sleepers(session);
}

const Benchmark sampling("sampling", measure_sampling);

}  // namespace
}  // namespace skein::bench
