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
  struct Copy {
    std::string bytes;
    uint64_t address = 0;

    [[nodiscard]] unwind::Tables tables() const {
      return {{reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()}, address};
    }
  };

  std::vector<Elf64_Phdr> segments_;
  uint64_t entry_point_ = 0;
  Copy index_;
  Copy frames_;
  RangeIndex<uint64_t> entries_;  // in place of the file's index, if it has none
  std::optional<GoTable> go_;
};

}  // namespace skein::symbols
