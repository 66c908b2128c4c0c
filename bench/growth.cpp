// Whether traces of odd shapes cost time in proportion to their size.
#include <fmt/core.h>

#include <fstream>

#include "tracers.hpp"

namespace skein::bench {
namespace {

// `work` makes an input of that size, and runs the command that is to be measured.
void judge_growth(Session& session, std::string_view what, uint64_t size,
                  const std::function<Usage(uint64_t)>& work) {
  size = session.scaled(size);
  Series quarter;
  Series whole;
  session.interleave({[&] { quarter.add(work(size / 4).cpu_ns / 1e6); },
                      [&] { whole.add(work(size).cpu_ns / 1e6); }});
  Session::show(fmt::format("CPU for {} {}", size, what), whole, "ms");
  session.judge("CPU for each, over that with a quarter of them",
                whole.median() / (4 * quarter.median()), "x", 1.5);
}

void measure_growth(Session& session) {
  const std::string trace = session.scratch("t.skein");
  const auto record = [&](const char* shape, uint64_t count) {
    return run({skein_path(), "record", "-o", trace, "--", workload_path("growth"), shape,
                std::to_string(count)});
  };
  judge_growth(session, "short-lived threads, exported as HTML", 60'000, [&](uint64_t count) {
    record("threads", count);
    return run({skein_path(), "export", trace, "-o", session.scratch("t.html")});
  });
  judge_growth(session, "frames of a folded stack, reported", 80'000, [&](uint64_t count) {
    std::string line;
    for (uint64_t i = 1; i < count; ++i) line += "f;";
    std::ofstream(session.scratch("t.folded")) << line << "f 1\n";
    return run({skein_path(), "report", session.scratch("t.folded")});
  });
  judge_growth(session, "arguments of one zone, recorded", 400'000,
               [&](uint64_t count) { return record("arguments", count); });
  judge_growth(session, "arguments of one zone, imported", 100'000, [&](uint64_t count) {
    std::string args = R"("args":{"key":0)";
    for (uint64_t i = 1; i < count; ++i) args += fmt::format(R"(,"key {0}":{0})", i);
    std::ofstream(session.scratch("t.json"))
        << R"([{"ph":"B","name":"z","ts":0,)" << args << R"(}},{"ph":"E","ts":1,)" << args << "}}]";
    return run({skein_path(), "export", session.scratch("t.json"), "-o", trace});
  });
}

const Benchmark of_growth("growth", measure_growth);

}  // namespace
}  // namespace skein::bench
