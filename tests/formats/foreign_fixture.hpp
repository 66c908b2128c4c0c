// For the tests of readers that ask the command itself.
#pragma once

#include <gmock/gmock.h>

#include "answers/support.hpp"
#include "formats/foreign_samples.hpp"
#include "formats/judges.hpp"

namespace skein::test {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

class ForeignFile : public ::testing::Test {
 protected:
  void save(std::string_view content) const { write_file(path, content); }
  [[nodiscard]] Rows ask(const std::string& query) const { return ask_skein({path}, query); }
  [[nodiscard]] Rows findings() const {
    return ask("select kind, sum(count) from findings group by kind order by kind");
  }
  [[nodiscard]] std::string refusal() const {
    const Outcome outcome = run({skein_path(), "report", path});
    EXPECT_EQ(outcome.status, 2);
    return outcome.err;
  }

  Scratch scratch;
  std::string path = scratch / "input";
};

}  // namespace skein::test
