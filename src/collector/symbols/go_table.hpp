// The table of functions by which Go's runtime walks its own stacks, "pclntab". Stripping keeps it.
// This is its layout from Go 1.18 on, as runtime/symtab.go reads it.
#pragma once

#include <optional>

#include "base/bytes.hpp"
#include "collector/symbols/elf_file.hpp"
#include "collector/symbols/source_place.hpp"
#include "unwind/cfi.hpp"

namespace skein::symbols {

// The file may hold anything. The table is copied, so the file need not stay open.
class GoTable {
 public:
  // None unless the file has code of Go, with a table of a known layout.
  static std::optional<GoTable> of(const ElfFile& file);

  // Its rule needs only the stack pointer.
  [[nodiscard]] unwind::Function function_at(uint64_t address) const;
  // From the innermost inlined function to the real one. Empty if the code is not Go's.
  [[nodiscard]] std::vector<SourcePlace> places_at(uint64_t address, const ElfFile& file) const;

 private:
  struct Module;
  struct Function;

  GoTable(const ElfFile& file, const Module& module);

  // These throw Malformed.
  [[nodiscard]] std::optional<Function> find(uint64_t address) const;
  [[nodiscard]] int32_t value_at(uint32_t series, uint64_t into_function) const;
  [[nodiscard]] SourcePlace line_at(const Function& function, uint64_t into_function) const;

  bool has_start_lines_ = false;  // from Go 1.20 on
  uint8_t instruction_unit_ = 1;
  uint64_t text_ = 0;
  uint64_t function_data_ = 0;  // the address that the trees of inlined calls count from
  uint64_t function_count_ = 0;
  std::string names_;
  std::string files_of_units_;
  std::string file_names_;
  std::string series_;
  std::string functions_;
};

}  // namespace skein::symbols
