#include "recorder/modules.hpp"

#include <dlfcn.h>
#include <link.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "live/stacks.hpp"
#include "recorder/cached_word.hpp"
#include "recorder/guards.hpp"
#include "recorder/readable_stack.hpp"

// NOLINTBEGIN(performance-no-int-to-ptr): the loader and the stack give addresses as numbers
namespace skein::recorder {

// Of glibc 2.35. A build on an older one uses it too, where it finds it.
[[gnu::weak, gnu::visibility("default")]] int find_object(uint64_t address,
                                                          void* found) asm("_dl_find_object");

namespace {

struct FoundObject {
  uint64_t flags;
  const Elf64_Ehdr* start;
  const void* end;
  const link_map* map;
  std::array<uint64_t, 8> rest;
};
#if __GLIBC_PREREQ(2, 35)
static_assert(sizeof(FoundObject) == sizeof(dl_find_object) &&
              offsetof(FoundObject, map) == offsetof(dl_find_object, dlfo_link_map));
#endif

Module module_of(const link_map& map, const Elf64_Ehdr& header) {
  if (std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0) return {};
  // patchelf may move the headers to where the file and its mapping no longer agree.
  constexpr uint64_t smallest_page = 4096;
  if (header.e_phoff + header.e_phnum * sizeof(Elf64_Phdr) > smallest_page) return {};
  const uint64_t segments = reinterpret_cast<uint64_t>(&header) + header.e_phoff;
  return {{reinterpret_cast<const Elf64_Phdr*>(segments), header.e_phnum}, map.l_addr, map.l_name};
}

Module program(const link_map& map) {
  return {{reinterpret_cast<const Elf64_Phdr*>(getauxval(AT_PHDR)), getauxval(AT_PHNUM)},
          map.l_addr};
}

// The library that starts last before that address. The loader's lock is not taken, since a child
// that was forked while another thread held it would hang. So an entry may be freed meanwhile, and
// each is checked before it is read.
const link_map* library_before(uint64_t address) {
  const link_map* best = nullptr;
  const link_map* previous = _r_debug.r_map;
  for (const link_map* map = nullptr; (map = previous->l_next) != nullptr; previous = map) {
    const auto place = reinterpret_cast<uint64_t>(map);
    if (!is_readable(place) || !is_readable(place + offsetof(link_map, l_prev)) ||
        map->l_prev != previous)
      return nullptr;
    if (map->l_addr <= address && (best == nullptr || map->l_addr > best->l_addr)) best = map;
  }
  return best;
}

Module library_at(uint64_t address, const link_map* map) {
  if (map == nullptr) return {};
  const Module module = module_of(*map, *reinterpret_cast<const Elf64_Ehdr*>(map->l_addr));
  return module.holds(address) ? module : Module();
}

// By page and era.
constinit std::array<CachedWord, 1 << 12> libraries{};

}  // namespace

Module Module::by_search(uint64_t address, uint64_t era) {
  if (const Module own = program(*_r_debug.r_map); own.holds(address)) return own;
  const uint64_t page = address >> 12;
  const uint64_t tag = live::stirred(era + 1, page);
  CachedWord& cached = libraries[page % libraries.size()];
  if (const uint64_t word = cached.word; (cached.check ^ word) == tag)
    return library_at(address, reinterpret_cast<const link_map*>(word));

  // Another thread's dlclose can spoil a search, but not for long.
  const link_map* map = nullptr;
  for (int attempt = 0; attempt < 3 && map == nullptr; ++attempt) map = library_before(address);
  if (map == nullptr || !is_readable(map->l_addr)) return {};
  const Module module = library_at(address, map);
  if (module.segments.empty()) return {};
  cached.word = reinterpret_cast<uint64_t>(map);
  cached.check = reinterpret_cast<uint64_t>(map) ^ tag;
  return module;
}

Module Module::at(uint64_t address, uint64_t era) {
  if (find_object == nullptr) return by_search(address, era);
  FoundObject found;
  if (find_object(address, &found) != 0) return {};
  // The program may be mapped in pieces, and then only one of them was found.
  const bool is_program = found.map->l_prev == nullptr && found.map->l_name[0] == '\0';
  return is_program ? program(*found.map) : module_of(*found.map, *found.start);
}

unwind::Rule Module::rule_at(uint64_t address) const {
  const Elf64_Phdr* index = unwind::frame_index_of(segments);
  const Elf64_Phdr* loaded =
      index != nullptr ? unwind::segment_at(segments, index->p_vaddr) : nullptr;
  if (loaded == nullptr || index->p_filesz > loaded->p_vaddr + loaded->p_filesz - index->p_vaddr)
    return {};
  const auto bytes_of = [&](const Elf64_Phdr& segment) {
    return unwind::Tables{
        {reinterpret_cast<const uint8_t*>(bias + segment.p_vaddr), segment.p_filesz},
        segment.p_vaddr};
  };
  const uint64_t entry = unwind::entry_for(bytes_of(*index), address - bias);
  const Elf64_Phdr* home = entry != 0 ? unwind::segment_at(segments, entry) : nullptr;
  return home == nullptr ? unwind::Rule()
                         : unwind::function_of(bytes_of(*home), entry, address - bias).rule;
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
