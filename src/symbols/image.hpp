// What is needed of a file to walk stacks through its code. It keeps no file open.
#pragma once

#include <optional>

#include "symbols/elf_file.hpp"
#include "unwind/cfi.hpp"

namespace skein::symbols {

class Image {
 public:
  explicit Image(const ElfFile& file);

  // The address that the file gives to this byte of it, if it is code.
  [[nodiscard]] std::optional<uint64_t> address_of(uint64_t file_offset) const;
  [[nodiscard]] unwind::Function function_at(uint64_t address) const;

 private:
  std::vector<Elf64_Phdr> segments_;
  std::string tables_;
  uint64_t tables_address_ = 0;
  uint64_t index_address_ = 0;
};

}  // namespace skein::symbols
