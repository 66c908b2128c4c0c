#include <gmock/gmock.h>

#include "support/scripted.hpp"

namespace skein::test {
namespace {

TEST(RequestThreads, WhicheverThreadIsLastReleasesItOnce) {
  const Words command = {program_path("requests_program"), "threads"};
  EXPECT_EQ(run(command).out, "2000");
  const auto [outcome, trace] = record(command);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.out, "2000");
  ASSERT_EQ(trace.events.requests.size(), 2000);
  for (const Request& request : trace.events.requests) {
    ASSERT_EQ(request.activities.size(), 4);
    ASSERT_TRUE(request.is_whole());
  }
}

}  // namespace
}  // namespace skein::test
