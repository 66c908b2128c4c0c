#include "base/worker.hpp"

#include <gmock/gmock.h>

#include "base/error.hpp"
#include "base/output.hpp"
#include "support/scratch.hpp"

namespace skein::test {
namespace {

TEST(BackgroundOutput, KeepsTheOrderOfItsBytes) {
  const Scratch scratch;
  const std::unique_ptr<Output> output = in_background(open_output(scratch / "file"));
  std::string all;
  for (char c = 'a'; c <= 'z'; ++c) {
    output->write(std::string(700'001, c));
    all.append(700'001, c);
  }
  output->commit();
  EXPECT_TRUE(read_file(scratch / "file") == all);
}

TEST(BackgroundOutput, PassesOnAFailure) {
  const std::unique_ptr<Output> output = in_background(open_output("/dev/full"));
  output->write(std::string(size_t{4} << 20, 'x'));
  EXPECT_THROW(output->commit(), Error);
}

TEST(Worker, SharedWorkHasEndedEvenWhenTheOwnersPartThrows) {
  bool has_ended = false;
  Worker worker;
  const auto slow = [&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    has_ended = true;
  };
  EXPECT_THROW(worker.share(slow, [] { throw std::runtime_error("full"); }), std::runtime_error);
  EXPECT_TRUE(has_ended);
}

}  // namespace
}  // namespace skein::test
