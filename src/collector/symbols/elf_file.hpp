// A program or library on disk. It is read, not mapped: a build may cut it short at any time.
#pragma once

#include <gelf.h>

#include <memory>
#include <string>
#include <vector>

#include "base/file.hpp"
#include "unwind/segments.hpp"

namespace skein::symbols {

// What a path says for the code that the kernel maps into every process.
bool is_vdso(std::string_view path);

class ElfFile {
 public:
  // Null unless it is a readable, 64-bit ELF file.
  static std::unique_ptr<ElfFile> open(const std::string& path);

  [[nodiscard]] Elf* handle() const { return elf_.get(); }
  [[nodiscard]] unwind::Segments segments() const { return segments_; }
  // Its bytes.
  [[nodiscard]] std::string_view build_id() const { return build_id_; }
  // Empty unless they are all there.
  [[nodiscard]] std::string read(uint64_t offset, uint64_t size) const;
  // The same by the address that the file gives them.
  [[nodiscard]] std::string read_loaded(uint64_t address, uint64_t size) const;

  struct Section {
    Elf_Scn* handle = nullptr;  // null if there is none, or it has no content in this file
    GElf_Shdr header{};
  };
  [[nodiscard]] Section section(std::string_view name) const;

 private:
  File file_;
  std::unique_ptr<Elf, int (*)(Elf*)> elf_{nullptr, elf_end};
  std::vector<Elf64_Phdr> segments_;
  std::string build_id_;
};

}  // namespace skein::symbols
