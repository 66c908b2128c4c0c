// The program and the libraries that this process has loaded. Nothing here locks or allocates.
#pragma once

#include <span>
#include <string_view>

#include "unwind/cfi.hpp"
#include "unwind/segments.hpp"

namespace skein::recorder {

struct Module {
  // An empty one if the address is in none. `era` must change whenever a library is unloaded.
  static Module at(uint64_t address, uint64_t era);
  // How that is done before glibc 2.35. It misses what dlmopen has loaded.
  static Module by_search(uint64_t address, uint64_t era);

  [[nodiscard]] bool holds(uint64_t address) const {
    return unwind::segment_at(segments, address - bias) != nullptr;
  }
  [[nodiscard]] unwind::Rule rule_at(uint64_t address) const;
  [[nodiscard]] std::string_view build_id() const;
  // Absolute, if it fits the buffer.
  [[nodiscard]] std::string_view path(std::span<char> buffer) const;

  unwind::Segments segments;
  uint64_t bias = 0;      // added to an address in the file
  const char* name = "";  // as the loader has it; empty for the program
};

}  // namespace skein::recorder
