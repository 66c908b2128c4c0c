// A place in a program's source.
#pragma once

#include <cstdint>
#include <string>

namespace skein::symbols {

struct SourcePlace {
  std::string function;
  std::string file;
  uint32_t line = 0;
};

}  // namespace skein::symbols
