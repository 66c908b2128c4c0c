// The functions in a file's symbol table. libdwfl would search all of it for each address.
#pragma once

#include "collector/symbols/elf_file.hpp"

namespace skein::symbols {

class SymbolTable {
 public:
  // The file must outlive it. A section that is not there makes an empty table.
  // With the type STT_OBJECT it has the variables instead.
  SymbolTable(const ElfFile& file, std::string_view section, int type = STT_FUNC);

  // Demangled, and the same for all parts and clones of a function. Empty if there is none.
  std::string function_at(uint64_t address);
  // Zero if there is none. It goes through the whole table.
  [[nodiscard]] uint64_t address_of(std::string_view name) const;

 private:
  [[nodiscard]] bool is_wanted(const Elf64_Sym& symbol) const;
  [[nodiscard]] std::string_view name_of(const Elf64_Sym& symbol) const;

  Elf* elf_;
  int type_;
  size_t names_ = 0;  // the number of their section
  std::span<const Elf64_Sym> symbols_;
  std::vector<std::pair<uint64_t, const Elf64_Sym*>> by_start_;  // made when it is first needed
  bool is_sorted_ = false;
};

}  // namespace skein::symbols
