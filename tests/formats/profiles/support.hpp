// Ways to question a profile as a user would.
#pragma once

#include <gmock/gmock.h>

#include "answers/support.hpp"
#include "formats/judges.hpp"

namespace skein::test {

// "outer;inner|samples|nanoseconds" for each stack, sorted.
inline Rows sampled_stacks(const std::string& path) {
  return ask_skein({path},
                   "select (select group_concat(function, ';') from (select function from stacks "
                   "where stack_id = s.stack_id order by depth desc)) path, sum(count), "
                   "sum(period_ns) from samples s group by 1 order by 1");
}

class Profiles : public testing::Test {
 protected:
  std::string saved(std::string_view content) {
    const std::string path = scratch / ("profile" + std::to_string(++files_));
    write_file(path, content);
    return path;
  }

  static std::string refusal_of(const Words& arguments) {
    const Outcome outcome = run(Words{skein_path()} + arguments);
    EXPECT_NE(outcome.status, 0) << outcome.out;
    return outcome.err;
  }

  Scratch scratch;

 private:
  int files_ = 0;
};

}  // namespace skein::test
