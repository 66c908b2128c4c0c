// Stands in for operator new and delete, since those of jemalloc and its kin never call malloc.
#include <dlfcn.h>
#include <elf.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <new>
#include <string_view>

#include "capture/heap/blocks.hpp"

namespace skein::heap {
namespace {

constexpr std::array<std::string_view, 20> symbols = {
    "_Znwm",
    "_Znam",
    "_ZnwmRKSt9nothrow_t",
    "_ZnamRKSt9nothrow_t",
    "_ZnwmSt11align_val_t",
    "_ZnamSt11align_val_t",
    "_ZnwmSt11align_val_tRKSt9nothrow_t",
    "_ZnamSt11align_val_tRKSt9nothrow_t",
    "_ZdlPv",
    "_ZdaPv",
    "_ZdlPvm",
    "_ZdaPvm",
    "_ZdlPvRKSt9nothrow_t",
    "_ZdaPvRKSt9nothrow_t",
    "_ZdlPvSt11align_val_t",
    "_ZdaPvSt11align_val_t",
    "_ZdlPvmSt11align_val_t",
    "_ZdaPvmSt11align_val_t",
    "_ZdlPvSt11align_val_tRKSt9nothrow_t",
    "_ZdaPvSt11align_val_tRKSt9nothrow_t",
};
constinit std::array<void*, symbols.size()> nexts{};

consteval size_t place_of(std::string_view symbol) {
  return std::ranges::find(symbols, symbol) - symbols.begin();
}

// The loader skips a symbol whose value is zero.
void withdraw(const char* name) {
  Dl_info found{};
  Dl_info own{};
  Elf64_Sym* symbol = nullptr;
  if (dladdr1(dlsym(RTLD_DEFAULT, name), &found, reinterpret_cast<void**>(&symbol),
              RTLD_DL_SYMENT) == 0 ||
      dladdr(&nexts, &own) == 0 || found.dli_fbase != own.dli_fbase || symbol == nullptr) {
    return;
  }
  auto* value = reinterpret_cast<char*>(&symbol->st_value);
  char* page = value - reinterpret_cast<uintptr_t>(value) % getpagesize();
  if (mprotect(page, 1, PROT_READ | PROT_WRITE) != 0) return;
  symbol->st_value = 0;
  mprotect(page, 1, PROT_READ);
}

template <size_t place, class Function>
[[gnu::always_inline]] inline Function* next() {
  is_started();
  return reinterpret_cast<Function*>(std::get<place>(nexts));
}

template <size_t place, class... More>
[[gnu::always_inline]] inline void* make(size_t size, More... more) {
  auto* function = next<place, void*(size_t, More...)>();
  nesting.last_made = nullptr;
  void* block = function(size, more...);
  return block == nesting.last_made ? block : note_block(block, size);
}

template <size_t place, class... More>
[[gnu::always_inline]] inline void destroy(void* block, More... more) {
  auto* function = next<place, void(void*, More...)>();
  note_free(block, let_go(block));
  nesting.being_deleted = block;
  function(block, more...);
  nesting.being_deleted = nullptr;
}

}  // namespace

// In a C program, such as Python, the operators come with plugins, and each may have its own. No
// stand-in could tell which one a call is meant for, so there they step aside. The malloc below
// those operators is still seen.
void find_operators() {
  for (size_t i = 0; i < symbols.size(); ++i) {
    const char* name = symbols[i].data();  // NOLINT(bugprone-suspicious-stringview-data-usage)
    nexts[i] = dlsym(RTLD_NEXT, name);
    if (nexts[i] == nullptr) withdraw(name);
  }
  // The first call takes the message of a failed search, and the second frees it.
  dlerror();
  dlerror();
}

}  // namespace skein::heap

using namespace skein::heap;
using Alignment = std::align_val_t;
using NoThrow = const std::nothrow_t&;

SKEIN_API void* operator new(size_t size) {
  return make<place_of("_Znwm")>(size);
}
SKEIN_API void* operator new[](size_t size) {
  return make<place_of("_Znam")>(size);
}
SKEIN_API void* operator new(size_t size, NoThrow tag) noexcept {
  return make<place_of("_ZnwmRKSt9nothrow_t"), NoThrow>(size, tag);
}
SKEIN_API void* operator new[](size_t size, NoThrow tag) noexcept {
  return make<place_of("_ZnamRKSt9nothrow_t"), NoThrow>(size, tag);
}
SKEIN_API void* operator new(size_t size, Alignment alignment) {
  return make<place_of("_ZnwmSt11align_val_t")>(size, alignment);
}
SKEIN_API void* operator new[](size_t size, Alignment alignment) {
  return make<place_of("_ZnamSt11align_val_t")>(size, alignment);
}
SKEIN_API void* operator new(size_t size, Alignment alignment, NoThrow tag) noexcept {
  return make<place_of("_ZnwmSt11align_val_tRKSt9nothrow_t"), Alignment, NoThrow>(size, alignment,
                                                                                  tag);
}
SKEIN_API void* operator new[](size_t size, Alignment alignment, NoThrow tag) noexcept {
  return make<place_of("_ZnamSt11align_val_tRKSt9nothrow_t"), Alignment, NoThrow>(size, alignment,
                                                                                  tag);
}

SKEIN_API void operator delete(void* block) noexcept {
  destroy<place_of("_ZdlPv")>(block);
}
SKEIN_API void operator delete[](void* block) noexcept {
  destroy<place_of("_ZdaPv")>(block);
}
SKEIN_API void operator delete(void* block, size_t size) noexcept {
  destroy<place_of("_ZdlPvm")>(block, size);
}
SKEIN_API void operator delete[](void* block, size_t size) noexcept {
  destroy<place_of("_ZdaPvm")>(block, size);
}
SKEIN_API void operator delete(void* block, NoThrow tag) noexcept {
  destroy<place_of("_ZdlPvRKSt9nothrow_t"), NoThrow>(block, tag);
}
SKEIN_API void operator delete[](void* block, NoThrow tag) noexcept {
  destroy<place_of("_ZdaPvRKSt9nothrow_t"), NoThrow>(block, tag);
}
SKEIN_API void operator delete(void* block, Alignment alignment) noexcept {
  destroy<place_of("_ZdlPvSt11align_val_t")>(block, alignment);
}
SKEIN_API void operator delete[](void* block, Alignment alignment) noexcept {
  destroy<place_of("_ZdaPvSt11align_val_t")>(block, alignment);
}
SKEIN_API void operator delete(void* block, size_t size, Alignment alignment) noexcept {
  destroy<place_of("_ZdlPvmSt11align_val_t")>(block, size, alignment);
}
SKEIN_API void operator delete[](void* block, size_t size, Alignment alignment) noexcept {
  destroy<place_of("_ZdaPvmSt11align_val_t")>(block, size, alignment);
}
SKEIN_API void operator delete(void* block, Alignment alignment, NoThrow tag) noexcept {
  destroy<place_of("_ZdlPvSt11align_val_tRKSt9nothrow_t"), Alignment, NoThrow>(block, alignment,
                                                                               tag);
}
SKEIN_API void operator delete[](void* block, Alignment alignment, NoThrow tag) noexcept {
  destroy<place_of("_ZdaPvSt11align_val_tRKSt9nothrow_t"), Alignment, NoThrow>(block, alignment,
                                                                               tag);
}
