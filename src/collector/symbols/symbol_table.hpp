// The functions in a file's symbol table. libdwfl would search all of it for each address.
#pragma once

#include "collector/symbols/elf_file.hpp"
#include "collector/symbols/range_index.hpp"

namespace skein::symbols {

class SymbolTable {
 public:
  // The file must outlive it. A section that is not there makes an empty table.
  // With the type STT_OBJECT it has the variables instead.
  SymbolTable(const ElfFile& file, std::string_view section, int type = STT_FUNC);

  // Demangled, and the same for all parts and clones of a function. Empty if there is none.
  std::string function_at(uint64_t address);

 private:
  RangeIndex<const char*> names_;
};

}  // namespace skein::symbols
