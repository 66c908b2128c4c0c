#include "base/units.hpp"

#include <gtest/gtest.h>

namespace skein {
namespace {

TEST(Units, ThreeDigitsInTheUnitThatFits) {
  EXPECT_EQ(format_duration(0), "0 ns");
  EXPECT_EQ(format_duration(999), "999 ns");
  EXPECT_EQ(format_duration(1234), "1.23 us");
  EXPECT_EQ(format_duration(9996), "10.0 us");
  EXPECT_EQ(format_duration(999'600), "1.00 ms");
  EXPECT_EQ(format_duration(-250'000'000'000), "-250 s");
  EXPECT_EQ(format_duration(1'800'000'000'000), "30.0 min");
  EXPECT_EQ(format_bytes(1536), "1.50 KiB");
  EXPECT_EQ(format_count(1'234'567, "zone"), "1,234,567 zones");
  EXPECT_EQ(format_count(2, "process"), "2 processes");
}

TEST(Units, AmountsAreParsedExactly) {
  EXPECT_EQ(parse_duration("0.3s"), 300'000'000);
  EXPECT_EQ(parse_duration("1234567.000000001"), 1'234'567'000'000'001);
  EXPECT_EQ(parse_duration(".5 ms"), 500'000);
  EXPECT_EQ(parse_duration("1.5m"), 90'000'000'000);
  EXPECT_EQ(parse_size("1.5GiB"), 3 << 29);
  EXPECT_EQ(parse_size("64kb"), 64 << 10);
  EXPECT_EQ(parse_size("100"), 100);
}

TEST(Units, AnythingElseIsRefused) {
  for (const char* text :
       {"", "s", ".", "-1s", "1,5s", "1.2.3", "1e3", "5 days", "99999999999999h"}) {
    EXPECT_EQ(parse_duration(text), std::nullopt) << text;
  }
}

}  // namespace
}  // namespace skein
