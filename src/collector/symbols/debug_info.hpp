// Files, lines and inlined functions, from DWARF.
#pragma once

#include <elfutils/libdw.h>

#include <deque>
#include <optional>

#include "collector/symbols/elf_file.hpp"
#include "collector/symbols/range_index.hpp"
#include "collector/symbols/source_place.hpp"

namespace skein::symbols {

// It has indexes of its own: Clang writes no .debug_aranges, and libdw's search for the scopes of
// an address walks through a whole unit each time.
class DebugInfo {
 public:
  // The file must outlive it.
  explicit DebugInfo(const ElfFile& file);

  // From the innermost inlined function to the real one. Empty if nothing is known.
  std::vector<SourcePlace> places_at(uint64_t address);

 private:
  struct Unit {
    Dwarf_Die lines;
    Dwarf_Die content;  // with split DWARF, it is in another file
    std::optional<RangeIndex<Dwarf_Die>> functions;
  };

  // From the real function to the innermost inlined one.
  static std::vector<Dwarf_Die> scopes_at(Unit& unit, uint64_t address);

  std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf_;
  std::deque<Unit> units_;
  RangeIndex<Unit*> units_by_address_;
};

}  // namespace skein::symbols
