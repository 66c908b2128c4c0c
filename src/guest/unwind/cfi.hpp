// Reads the call frame information in .eh_frame, which C++ exceptions need and `strip` keeps.
//
// libunwind and libdw would do, but this runs inside malloc: it takes no lock, allocates nothing
// and brings no library into the program. The format is DWARF 5, 6.4, with the changes in the
// LSB, 10.6.
#pragma once

#include <cstdint>
#include <span>

#include "unwind/rule.hpp"

namespace skein::unwind {

// A stretch of a module that holds .eh_frame_hdr or .eh_frame. The two lie in different segments if
// the latter has relocations, as in NVIDIA's libraries. Addresses are the module's own.
struct Tables {
  std::span<const uint8_t> bytes;
  uint64_t address = 0;  // of the first byte
};

struct Function {
  uint64_t start = 0;  // 0 if the tables do not cover the address
  Rule rule;
};

// The tables may hold anything. Here they begin with .eh_frame_hdr. This gives the entry in
// .eh_frame of the last function that starts at or before the address, or 0.
uint64_t entry_for(const Tables& tables, uint64_t address);
Function function_of(const Tables& tables, uint64_t entry, uint64_t address);

// For a file that lacks .eh_frame_hdr, as GCC's static programs do. `entry` is in .eh_frame.
struct Extent {
  uint64_t start = 0;  // of its function; 0 if it has none
  uint64_t size = 0;
  uint64_t next_entry = 0;  // 0 after the last
};
Extent extent_of(const Tables& tables, uint64_t entry);

}  // namespace skein::unwind
