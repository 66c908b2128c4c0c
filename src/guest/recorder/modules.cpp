#include "recorder/modules.hpp"

#include <dlfcn.h>
#include <link.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "recorder/guards.hpp"

// NOLINTBEGIN(performance-no-int-to-ptr): the loader and the stack give addresses as numbers
namespace skein::recorder {

Module Module::at([[maybe_unused]] uint64_t address) {
#if __GLIBC_PREREQ(2, 35)
  dl_find_object found;
  if (_dl_find_object(reinterpret_cast<void*>(address), &found) != 0) return {};
  const link_map& map = *found.dlfo_link_map;
  // The program may be mapped in pieces, and then only one of them was found.
  if (map.l_prev == nullptr && map.l_name[0] == '\0') {
    return {{reinterpret_cast<const Elf64_Phdr*>(getauxval(AT_PHDR)), getauxval(AT_PHNUM)},
            map.l_addr};
  }
  const auto* header = static_cast<const Elf64_Ehdr*>(found.dlfo_map_start);
  if (std::memcmp(header->e_ident, ELFMAG, SELFMAG) != 0) return {};
  // patchelf may move the headers to where the file and its mapping no longer agree.
  constexpr uint64_t smallest_page = 4096;
  if (header->e_phoff + header->e_phnum * sizeof(Elf64_Phdr) > smallest_page) return {};
  const uint64_t segments = reinterpret_cast<uint64_t>(header) + header->e_phoff;
  return {{reinterpret_cast<const Elf64_Phdr*>(segments), header->e_phnum}, map.l_addr, map.l_name};
#else
  return {};
#endif
}

unwind::Rule Module::rule_at(uint64_t address) const {
  const Elf64_Phdr* index = unwind::frame_index_of(segments);
  const Elf64_Phdr* home =
      index != nullptr ? unwind::segment_at(segments, index->p_vaddr) : nullptr;
  if (home == nullptr) return {};
  const unwind::Tables tables = {
      {reinterpret_cast<const uint8_t*>(bias + home->p_vaddr), home->p_filesz},
      home->p_vaddr,
      index->p_vaddr};
  return unwind::function_at(tables, address - bias).rule;
}

std::string_view Module::build_id() const {
  return unwind::build_id_of(segments, [&](const Elf64_Phdr& notes) {
    if (!holds(bias + notes.p_vaddr)) return std::string_view();
    return std::string_view(reinterpret_cast<const char*>(bias + notes.p_vaddr), notes.p_filesz);
  });
}

std::string_view Module::path(std::span<char> buffer) const {
  const KeepErrno keep_errno;
  if (name[0] == '\0') {
    const ssize_t size = readlink("/proc/self/exe", buffer.data(), buffer.size());
    return {buffer.data(), static_cast<size_t>(std::max<ssize_t>(size, 0))};
  }
  // The vDSO has a name without a slash.
  if (name[0] == '/' || std::strchr(name, '/') == nullptr) return name;
  const size_t size = std::strlen(name);
  if (size >= buffer.size() || getcwd(buffer.data(), buffer.size() - size) == nullptr) return name;
  const size_t folder = std::strlen(buffer.data());
  buffer[folder] = '/';
  std::copy_n(name, size, &buffer[folder + 1]);
  return {buffer.data(), folder + 1 + size};
}

}  // namespace skein::recorder
// NOLINTEND(performance-no-int-to-ptr)
