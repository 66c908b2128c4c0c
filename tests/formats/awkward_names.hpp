// Names that break careless writers.
#pragma once

#include <string>
#include <vector>

namespace skein::test {

struct AwkwardName {
  std::string bytes;
  std::string in_json;  // as a reader of JSON gets it back
};

inline std::vector<AwkwardName> awkward_names() {
  using namespace std::string_literals;
  const auto intact = [](const std::string& name) { return AwkwardName{name, name}; };
  return {
      intact(R"(say "hi", 'there')"),
      intact(R"(ends in \)"),
      intact(R"("}]},{"ph":"X")"),
      intact("line\nbreak\r\ttab \x01 \x1b[31m \x7f"),
      intact("größe 名前 \U0001F9F6 \u2028"),
      intact(std::string(64 << 10, 'w')),
      {"nul\0after"s, R"(nul\x00after)"},
      {"stray \xff\xfe", R"(stray \xff\xfe)"},
      {"cut \xe2\x82", R"(cut \xe2\x82)"},
      {"surrogate \xed\xa0\x80", R"(surrogate \xed\xa0\x80)"},
  };
}

}  // namespace skein::test
