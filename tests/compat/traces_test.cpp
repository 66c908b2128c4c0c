// The second promise: a trace that a release stored opens, whole, in every later one.
#include <gmock/gmock.h>

#include <filesystem>
#include <sstream>

#include "support/process.hpp"
#include "support/scratch.hpp"

namespace skein::test {
namespace {

class StoredTrace : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    std::filesystem::copy(kept + ".skein", trace);
    if (!std::filesystem::exists(kept + ".skein.buffers.zst")) return;
    std::filesystem::create_directory(trace + ".live");
    ASSERT_EQ(
        run({"zstd", "-d", kept + ".skein.buffers.zst", "-o", trace + ".live/buffers"}).status, 0);
  }

  Scratch scratch;
  std::string kept = in_source("tests/compat/" + GetParam());
  std::string trace = scratch / "trace.skein";
};

// NAME.rows has queries, each after "> ", and their rows as CSV.
TEST_P(StoredTrace, GivesTheRowsThatItGaveThen) {
  const std::string expected = read_file(kept + ".rows");
  std::string actual;
  std::istringstream lines(expected);
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("> ")) continue;
    const Outcome outcome = run({skein_path(), "sql", trace, "--csv", "-q", line.substr(2)});
    ASSERT_EQ(outcome.status, 0) << line << outcome.err;
    actual += line + outcome.out.substr(outcome.out.find('\n'));
  }
  EXPECT_EQ(actual, expected);
}

INSTANTIATE_TEST_SUITE_P(Compat, StoredTrace,
                         testing::Values("release-1/whole", "release-1/killed", "release-1/written",
                                         "release-2/gpu", "release-2/tokens", "release-2/python",
                                         "release-2/spans", "release-2/mpi", "release-2/counted",
                                         "release-2/killed"));

}  // namespace
}  // namespace skein::test
