// Loads the rest of the source when libglvnd loads a driver. The only name that it exports is
// private to libglvnd, so a process without OpenGL finds none of OpenGL's, and loads nothing more.
#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <span>

namespace {

// libGLX and libEGL look up one function in each driver, which gives them all the others.
void* find_in_driver(void* library, const char* name) {
  void* const found = dlsym(library, name);
  const bool is_egl = std::strcmp(name, "__egl_Main") == 0;
  if (found == nullptr || (!is_egl && std::strcmp(name, "__glx_Main") != 0)) return found;

  Dl_info self{};
  if (dladdr(reinterpret_cast<void*>(find_in_driver), &self) == 0) return found;
  const auto stem = static_cast<int>(std::strlen(self.dli_fname) - std::strlen(".so"));
  std::array<char, PATH_MAX> path{};
  std::snprintf(path.data(), path.size(), "%.*s-hooks.so", stem, self.dli_fname);
  void* const hooks = dlopen(path.data(), RTLD_NOW | RTLD_LOCAL);
  void* const wrap = hooks == nullptr ? nullptr : dlsym(hooks, "skein_opengl_wrap_vendor");
  return wrap == nullptr ? found : reinterpret_cast<void* (*)(void*, bool)>(wrap)(found, is_egl);
}

const ElfW(Phdr) * segment_of(const dl_phdr_info& library, uint32_t type) {
  for (const ElfW(Phdr) & segment : std::span(library.dlpi_phdr, library.dlpi_phnum)) {
    if (segment.p_type == type) return &segment;
  }
  return nullptr;
}

// The loader has finished with the library, and has protected the whole pages of its RELRO.
void fill_slot(const dl_phdr_info& library, uintptr_t slot) {
  const auto page_of = [](uintptr_t address) { return address - address % getpagesize(); };
  const ElfW(Phdr)* const relro = segment_of(library, PT_GNU_RELRO);
  const uintptr_t start = relro == nullptr ? 0 : library.dlpi_addr + relro->p_vaddr;
  const bool is_protected =
      relro != nullptr && slot >= page_of(start) && slot < page_of(start + relro->p_memsz);
  void* const page = reinterpret_cast<void*>(page_of(slot));
  if (is_protected && mprotect(page, 1, PROT_READ | PROT_WRITE) != 0) return;
  *reinterpret_cast<void**>(slot) = reinterpret_cast<void*>(find_in_driver);
  if (is_protected) mprotect(page, 1, PROT_READ);
}

// Only this one library's calls of dlsym() come to us.
int divert_lookups(dl_phdr_info* library, size_t /*size*/, void* wanted) {
  const auto& map = *static_cast<const link_map*>(wanted);
  if (library->dlpi_addr != map.l_addr) return 0;
  std::array<uintptr_t, DT_NUM> values{};
  for (const ElfW(Dyn)* entry = map.l_ld; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag < DT_NUM) values[entry->d_tag] = entry->d_un.d_val;
  }
  // The loader has made some addresses absolute.
  const auto at = [&](int tag) {
    return values[tag] + (values[tag] < map.l_addr ? map.l_addr : 0);
  };
  const auto* symbols = reinterpret_cast<const ElfW(Sym)*>(at(DT_SYMTAB));
  const auto* names = reinterpret_cast<const char*>(at(DT_STRTAB));
  for (const auto [table, size] : {std::array{DT_JMPREL, DT_PLTRELSZ}, {DT_RELA, DT_RELASZ}}) {
    for (const ElfW(Rela) & each : std::span(reinterpret_cast<const ElfW(Rela)*>(at(table)),
                                             values[size] / sizeof(ElfW(Rela)))) {
      if (std::strcmp(names + symbols[ELF64_R_SYM(each.r_info)].st_name, "dlsym") == 0)
        fill_slot(*library, map.l_addr + each.r_offset);
    }
  }
  return 1;
}

}  // namespace

// Each of libglvnd's libraries calls it from its constructor, whether it was linked or opened.
// NOLINTNEXTLINE(readability-identifier-naming,bugprone-reserved-identifier): libglvnd's name
extern "C" [[gnu::visibility("default")]] void __glDispatchInit() {
  Dl_info place{};
  void* caller = nullptr;
  const bool is_known = dladdr1(__builtin_return_address(0), &place, &caller, RTLD_DL_LINKMAP) != 0;
  if (is_known) dl_iterate_phdr(divert_lookups, caller);

  // As the loader would have searched: first everywhere, then among what the caller needs. The
  // handles stay open, so that no driver is unloaded under the source.
  void* next = dlsym(RTLD_NEXT, "__glDispatchInit");
  for (const char* name : {is_known ? place.dli_fname : nullptr, "libGLdispatch.so.0"}) {
    void* const library = name == nullptr ? nullptr : dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
    if (next == nullptr && library != nullptr) next = dlsym(library, "__glDispatchInit");
    // Another tool may have taken the place of dlopen() or dlsym().
    if (next == reinterpret_cast<void*>(__glDispatchInit)) next = nullptr;
  }
  dlerror();
  if (next != nullptr) reinterpret_cast<void (*)()>(next)();
}
