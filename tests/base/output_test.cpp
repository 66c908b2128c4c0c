#include "base/output.hpp"

#include <gtest/gtest.h>

#include <filesystem>

#include "support/process.hpp"
#include "support/scratch.hpp"

namespace skein::test {
namespace {

TEST(Output, AppearsWholeOrNotAtAll) {
  const Scratch scratch;
  write_file(scratch / "out", "old");
  open_output(scratch / "out")->write("abandoned");
  EXPECT_EQ(run({"ls", "-A", scratch.path()}).out, "out\n");

  const auto output = open_output(scratch / "out");
  output->write("new");
  EXPECT_EQ(read_file(scratch / "out"), "old");
  output->commit();
  EXPECT_EQ(read_file(scratch / "out"), "new");
}

TEST(Output, GoesThroughASymbolicLink) {
  const Scratch scratch;
  write_file(scratch / "target", "old");
  std::filesystem::create_symlink("target", scratch / "link");
  const auto output = open_output(scratch / "link");
  output->write("new");
  output->commit();
  EXPECT_EQ(read_file(scratch / "target"), "new");
}

TEST(Output, GzipReadsItBack) {
  const Scratch scratch;
  std::string text;
  for (uint64_t i = 0; i < 200'000; ++i) text += std::to_string(i * i * i);
  const auto output = gzipped(open_output(scratch / "out.gz"));
  output->write(text);
  output->write("end");
  output->commit();
  EXPECT_TRUE(run({"gzip", "-dc", scratch / "out.gz"}).out == text + "end");
}

}  // namespace
}  // namespace skein::test
