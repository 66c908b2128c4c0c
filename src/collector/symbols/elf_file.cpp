#include "collector/symbols/elf_file.hpp"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/error.hpp"

namespace skein::symbols {
namespace {

// The traced program has the same one as this process.
File copy_of_vdso() {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  const auto* header = reinterpret_cast<const Elf64_Ehdr*>(getauxval(AT_SYSINFO_EHDR));
  File copy(memfd_create("vdso", MFD_CLOEXEC), "the vDSO");
  if (header != nullptr) {
    copy.write({reinterpret_cast<const char*>(header),
                header->e_shoff + size_t{header->e_shnum} * header->e_shentsize});
  }
  return copy;
}

}  // namespace

bool is_vdso(std::string_view path) {
  return path == "[vdso]" || path == "linux-vdso.so.1";
}

std::unique_ptr<ElfFile> ElfFile::open(const std::string& path) {
  [[maybe_unused]] static const unsigned once = elf_version(EV_CURRENT);
  struct stat status {};
  if (!is_vdso(path) && (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)))
    return nullptr;
  auto file = std::make_unique<ElfFile>();
  try {
    file->file_ = is_vdso(path) ? copy_of_vdso() : File::open(path, O_RDONLY);
  } catch (const Error&) {
    return nullptr;
  }
  file->elf_.reset(elf_begin(file->file_.descriptor(), ELF_C_READ, nullptr));
  Elf* elf = file->handle();
  size_t count = 0;
  if (gelf_getclass(elf) != ELFCLASS64 || elf_getphdrnum(elf, &count) != 0) return nullptr;
  if (const Elf64_Phdr* first = elf64_getphdr(elf)) file->segments_.assign(first, first + count);
  const void* id = nullptr;
  if (const ssize_t size = dwelf_elf_gnu_build_id(elf, &id); size > 0)
    file->build_id_.assign(static_cast<const char*>(id), size);
  return file;
}

std::string ElfFile::read(uint64_t offset, uint64_t size) const {
  try {
    if (offset > file_.size() || size > file_.size() - offset) return {};
    return file_.read_at(offset, size);
  } catch (const Error&) {
    return {};
  }
}

std::string ElfFile::read_loaded(uint64_t address, uint64_t size) const {
  const Elf64_Phdr* home = unwind::segment_at(segments_, address);
  return home != nullptr ? read(address - home->p_vaddr + home->p_offset, size) : "";
}

ElfFile::Section ElfFile::section(std::string_view name) const {
  size_t names = 0;
  if (elf_getshdrstrndx(handle(), &names) != 0) return {};
  for (Section each; (each.handle = elf_nextscn(handle(), each.handle)) != nullptr;) {
    if (gelf_getshdr(each.handle, &each.header) == nullptr) continue;
    const char* own = elf_strptr(handle(), names, each.header.sh_name);
    if (own != nullptr && own == name && each.header.sh_type != SHT_NOBITS) return each;
  }
  return {};
}

}  // namespace skein::symbols
