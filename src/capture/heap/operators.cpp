// Stands in for operator new and delete, since those of jemalloc and its kin never call malloc.
#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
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
constinit std::array<std::atomic<void*>, symbols.size()> nexts{};

consteval size_t place_of(std::string_view symbol) {
  return std::ranges::find(symbols, symbol) - symbols.begin();
}

// All at once, since the loader's lock is best taken early and seldom.
void find_in(void* library) {
  for (size_t i = 0; library != nullptr && i < symbols.size(); ++i) {
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): they are literals
    if (nexts[i] == nullptr) nexts[i] = dlsym(library, symbols[i].data());
  }
}

// In a C program, such as Python, the C++ library comes in with a plugin and is visible only to
// that. Whatever is opened here stays open, since the operators are in it.
[[gnu::noinline, gnu::cold]] void* find(size_t place, const void* caller) {
  is_started();
  const Inside inside;
  find_in(RTLD_NEXT);
  for (const char* name : {"libstdc++.so.6", "libc++.so.1"}) {
    if (nexts[place] == nullptr) find_in(dlopen(name, RTLD_LAZY | RTLD_NOLOAD));
  }
  if (Dl_info found{}; nexts[place] == nullptr && dladdr(caller, &found) != 0)
    find_in(dlopen(found.dli_fname, RTLD_LAZY | RTLD_NOLOAD));
  // The first call takes the message of a failed search, and the second frees it.
  dlerror();
  dlerror();
  return nexts[place];
}

template <size_t place, class Function>
[[gnu::always_inline]] inline Function* next() {
  void* function = std::get<place>(nexts).load(std::memory_order_relaxed);
  if (function == nullptr) function = find(place, __builtin_return_address(0));
  return reinterpret_cast<Function*>(function);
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
  // A plugin's destructor that jumps here leaves no trace of which library it is in.
  function != nullptr ? function(block, more...) : std::free(block);
  nesting.being_deleted = nullptr;
}

}  // namespace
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
