// What is needed of a file to walk stacks through its code. It keeps no file open.
#pragma once

#include <optional>

#include "collector/symbols/elf_file.hpp"
#include "collector/symbols/go_table.hpp"
#include "collector/symbols/range_index.hpp"
#include "unwind/cfi.hpp"

namespace skein::symbols {

class Image {
 public:
  explicit Image(const ElfFile& file);

  // The address that the file gives to this byte of it, if it is code.
  [[nodiscard]] std::optional<uint64_t> address_of(uint64_t file_offset) const;
  unwind::Function function_at(uint64_t address);

 private:
  [[nodiscard]] unwind::Tables tables() const;

  std::vector<Elf64_Phdr> segments_;
  uint64_t entry_point_ = 0;
  std::string tables_;
  uint64_t tables_address_ = 0;
  uint64_t index_address_ = 0;
  RangeIndex<uint64_t> entries_;  // in place of the file's index, if it has none
  std::optional<GoTable> go_;
};

}  // namespace skein::symbols
