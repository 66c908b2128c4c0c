#include "fuzz/use.hpp"

#include <array>

#include "base/error.hpp"
#include "io/formats.hpp"
#include "questions/report.hpp"
#include "questions/sections.hpp"
#include "support/scratch.hpp"
#include "view/session.hpp"

namespace skein::fuzz {

void replay_file(const std::string& path, Sink& sink) {
  const std::unique_ptr<Feed> feed = io::open_trace(path);
  timeline::replay({&feed, 1}, {}, sink);
}

std::string scratch_path(std::string_view name) {
  static const test::Scratch scratch;
  return scratch / name;
}

std::string saved(std::string_view name, std::string_view bytes) {
  const std::string path = scratch_path(name);
  test::write_file(path, bytes);
  return path;
}

void use_trace(const std::string& path, size_t input_size) {
  // Those that take longest to start come least often.
  constexpr std::array uses = {"report", "chrome", "report", "perfetto", "skein",  "report",
                               "csv",    "folded", "report", "otlp",     "triton", "flamegraph",
                               "report", "chrome", "index",  "rocpd",    "ctf",    "pprof"};
  const std::string_view use = uses[input_size % uses.size()];
  if (use == "index") {
    const view::Session session({.paths = {path}, .uses_cache = false}, {});
  } else if (use == "report") {
    questions::ReportBuilder builder;
    replay_file(path, builder);
    questions::report_text(builder.report(), {});
    questions::report_json(builder.report());
  } else {
    replay_file(path, *io::create_trace(scratch_path(use), use, {}));
  }
}

std::vector<std::string> sample_paths() {
  std::vector<std::string> paths;
  for (const std::string name : {"whole", "killed", "written"})
    paths.push_back(test::in_source("tests/compat/release-1/" + name + ".skein"));
  return paths;
}

std::vector<std::string> samples_as(std::string_view format) {
  std::vector<std::string> exports;
  const std::string output = scratch_path("sample");
  for (const std::string& path : sample_paths()) {
    try {
      replay_file(path, *io::create_trace(output, format, {}));
      exports.push_back(test::read_file(output));
    } catch (const Error&) {
      continue;  // it has nothing that the format holds
    }
  }
  return exports;
}

}  // namespace skein::fuzz
