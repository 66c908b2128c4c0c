#include "runtimes/support.hpp"

#include <filesystem>

#include "io/formats.hpp"

namespace skein::test {

namespace {

class SampleSink final : public Sink {
 public:
  explicit SampleSink(std::vector<StackId>& stacks) : stacks_(stacks) {}

  void begin(const Catalog& /*catalog*/) override {}
  void write(const Parcel& parcel) override {
    for (const CpuSample& sample : parcel.cpu_samples) stacks_.push_back(sample.stack);
  }
  void finish(Findings& /*findings*/) override {}

 private:
  std::vector<StackId>& stacks_;
};

}  // namespace

Sampled::Sampled(const Words& command) {
  const Scratch scratch;
  const std::string path = scratch / "trace.skein";
  recorded = {run(recording(path, command, {"--sample"})), load_trace(path)};
  EXPECT_EQ(recorded.outcome.status, 0) << recorded.outcome.err;
  const std::unique_ptr<Feed> feed = io::open_trace(path);
  SampleSink sink(stacks_);
  timeline::replay({&feed, 1}, {}, sink);
}

Words Sampled::stacks_from(std::string_view function) const {
  Words stacks;
  for (const StackId stack : stacks_) {
    std::string text;
    for (const Frame* frame : recorded.trace.catalog.code.frames_of(stack)) {
      if (!text.empty()) text += " < ";
      if (!text.empty() || frame->function == function) text += frame->function;
    }
    if (!text.empty()) stacks.push_back(text);
  }
  return stacks;
}

std::vector<Frame> Sampled::frames_from(std::string_view function) const {
  std::vector<Frame> frames;
  for (const StackId stack : stacks_) {
    for (const Frame* frame : recorded.trace.catalog.code.frames_of(stack)) {
      if (!frames.empty() || frame->function == function) frames.push_back(*frame);
    }
    if (!frames.empty()) break;
  }
  return frames;
}

void Sampled::expect_callers(std::string_view function, const std::string& pattern,
                             int percent) const {
  const Words stacks = stacks_from(function);
  ASSERT_GE(stacks.size(), 20) << function;
  const auto matcher = testing::Matcher<std::string>(testing::MatchesRegex(pattern));
  Counts others;
  size_t matching = 0;
  for (const std::string& stack : stacks) {
    if (matcher.Matches(stack)) {
      ++matching;
    } else {
      ++others[stack];
    }
  }
  EXPECT_GE(matching * 100, stacks.size() * percent)
      << pattern << " does not match " << testing::PrintToString(others);
}

std::string source_of(std::string_view program) {
  return in_source("tests/runtimes/programs/" + std::string(program));
}

uint32_t line_in(std::string_view program, std::string_view text) {
  const std::string source = read_file(source_of(program));
  return static_cast<uint32_t>(1 + std::ranges::count(source.substr(0, source.find(text)), '\n'));
}

void remove_perf_map(const Outcome& outcome) {
  std::filesystem::remove("/tmp/perf-" + outcome.out.substr(0, outcome.out.find('\n')) + ".map");
}

}  // namespace skein::test
