// Replaces every form of the global operator new and delete by one that records its blocks in the
// pool "new". Include it in exactly one source file of the program. docs/recording/memory.md is the
// manual.
#ifndef SKEIN_NEW_HPP
#define SKEIN_NEW_HPP

#ifndef SKEIN_DISABLE

#include <skein/skein.h>

#include <cstddef>
#include <cstdlib>
#include <new>

namespace skein::detail {

// Null once there is no new-handler left to try. What a handler throws passes through.
inline void* try_new(std::size_t size, std::align_val_t wanted) {
  const auto alignment = static_cast<std::size_t>(wanted);
  const std::size_t bytes = size == 0 ? 1 : size;  // each block needs an address of its own
  while (true) {
    void* block = nullptr;
    // Some allocators align a small block only to its size.
    if (alignment <= alignof(std::max_align_t) && alignment <= bytes) {
      block = std::malloc(bytes);
    } else if (posix_memalign(&block, alignment < sizeof block ? sizeof block : alignment, bytes) !=
               0) {
      block = nullptr;
    }
    if (block != nullptr) {
      SKEIN_ALLOC("new", block, size);
      return block;
    }
    const std::new_handler handler = std::get_new_handler();
    if (handler == nullptr) return nullptr;
    handler();
  }
}

inline void* new_or_throw(std::size_t size, std::align_val_t alignment = {}) {
  if (void* block = try_new(size, alignment)) return block;
#if __cpp_exceptions
  throw std::bad_alloc();
#else
  std::abort();
#endif
}

inline void* new_or_null(std::size_t size, std::align_val_t alignment = {}) noexcept {
#if __cpp_exceptions
  try {
    return try_new(size, alignment);
  } catch (...) {
    return nullptr;
  }
#else
  return try_new(size, alignment);
#endif
}

// Out of line, or GCC would see free() applied to the result of `new`, and warn.
[[gnu::noinline]] inline void release(void* block) noexcept {
  if (block == nullptr) return;
  SKEIN_FREE("new", block);
  std::free(block);
}

}  // namespace skein::detail

// NOLINTBEGIN(misc-definitions-in-headers,readability-named-parameter): they may not be inline
// clang-format off
void* operator new(std::size_t size) { return skein::detail::new_or_throw(size); }
void* operator new[](std::size_t size) { return skein::detail::new_or_throw(size); }
void* operator new(std::size_t size, std::align_val_t alignment) {
  return skein::detail::new_or_throw(size, alignment);
}
void* operator new[](std::size_t size, std::align_val_t alignment) {
  return skein::detail::new_or_throw(size, alignment);
}
void* operator new(std::size_t size, const std::nothrow_t&) noexcept {
  return skein::detail::new_or_null(size);
}
void* operator new[](std::size_t size, const std::nothrow_t&) noexcept {
  return skein::detail::new_or_null(size);
}
void* operator new(std::size_t size, std::align_val_t alignment, const std::nothrow_t&) noexcept {
  return skein::detail::new_or_null(size, alignment);
}
void* operator new[](std::size_t size, std::align_val_t alignment, const std::nothrow_t&) noexcept {
  return skein::detail::new_or_null(size, alignment);
}

#define SKEIN_DETAIL_DELETE(...)                                               \
  void operator delete(__VA_ARGS__) noexcept { skein::detail::release(block); } \
  void operator delete[](__VA_ARGS__) noexcept { skein::detail::release(block); }
SKEIN_DETAIL_DELETE(void* block)
SKEIN_DETAIL_DELETE(void* block, std::size_t)
SKEIN_DETAIL_DELETE(void* block, std::align_val_t)
SKEIN_DETAIL_DELETE(void* block, std::size_t, std::align_val_t)
SKEIN_DETAIL_DELETE(void* block, const std::nothrow_t&)
SKEIN_DETAIL_DELETE(void* block, std::align_val_t, const std::nothrow_t&)
#undef SKEIN_DETAIL_DELETE
// clang-format on
// NOLINTEND(misc-definitions-in-headers,readability-named-parameter)

#endif
#endif
