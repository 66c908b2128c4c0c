// Runs the fuzz targets without a fuzzer: on their seeds, and on what once made them fail.
#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>

#include "fuzz/targets.hpp"
#include "support/scratch.hpp"

namespace skein::fuzz {
namespace {

TEST(Fuzz, EachTargetTakesItsSeeds) {
  for (const Target& target : all_targets()) {
    const std::vector<std::string> seeds = target.seeds();
    EXPECT_TRUE(std::ranges::any_of(seeds, [&](auto& seed) { return try_input(target, seed); }))
        << target.name;
  }
}

// Each is called TARGET-DEFECT. Most of the defects show only under the sanitizers.
TEST(Fuzz, PastFindingsAreReadOrRefused) {
  size_t count = 0;
  for (const auto& file :
       std::filesystem::directory_iterator(test::in_source("tests/fuzz/findings"))) {
    const std::string name = file.path().filename();
    const auto target =
        std::ranges::find(all_targets(), name.substr(0, name.find('-')), &Target::name);
    ASSERT_NE(target, all_targets().end()) << name;
    EXPECT_NO_THROW(try_input(*target, test::read_file(file.path()))) << name;
    ++count;
  }
  EXPECT_GT(count, 0);
}

}  // namespace
}  // namespace skein::fuzz
