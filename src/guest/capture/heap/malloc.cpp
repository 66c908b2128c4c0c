// Stands in for the malloc family.
#include <dlfcn.h>
#include <link.h>
#include <malloc.h>
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <cstddef>
#include <cstdlib>
#include <cstring>

#include "capture/heap/blocks.hpp"
#include "live/stacks.hpp"

namespace skein::heap {
namespace {

// Set by the first call, which comes before there is a second thread: making one allocates.
struct Next {
  decltype(&::malloc) malloc;
  decltype(&::calloc) calloc;
  decltype(&::realloc) realloc;
  decltype(&::free) free;
  decltype(&::posix_memalign) posix_memalign;
  decltype(&::aligned_alloc) aligned_alloc;
  decltype(&::memalign) memalign;
  decltype(&::valloc) valloc;
  decltype(&::pvalloc) pvalloc;
};
#pragma GCC diagnostic ignored "-Wignored-attributes"
constinit Next next{};

enum class Stage : uint8_t { fresh, finding, found, joined };
constinit std::atomic<Stage> stage = Stage::fresh;

template <class Function>
void find(Function& function, const char* name) {
  function = reinterpret_cast<Function>(dlsym(RTLD_NEXT, name));
}

#ifdef SKEIN_SANITIZED
// A sanitizer calls malloc while it starts, and libskein cannot run until it has. Unless it is
// volatile, the compiler runs the constructor itself.
constinit volatile bool is_constructed = false;
[[gnu::constructor]] void note_construction() {
  is_constructed = true;
}
bool can_join() {
  return is_constructed;
}
#else
// There is no environment until libc's own constructor has run.
bool can_join() {
  return environ != nullptr;
}
#endif

[[gnu::noinline, gnu::cold]] bool start() {
  const Inside inside;
  const int saved_errno = errno;
  if (Stage fresh = Stage::fresh; stage.compare_exchange_strong(fresh, Stage::finding)) {
    find(next.malloc, "malloc");
    find(next.calloc, "calloc");
    find(next.realloc, "realloc");
    find(next.free, "free");
    find(next.posix_memalign, "posix_memalign");
    find(next.aligned_alloc, "aligned_alloc");
    find(next.memalign, "memalign");
    find(next.valloc, "valloc");
    find(next.pvalloc, "pvalloc");
    stage = Stage::found;
    find_operators();
  }
  if (Stage found = Stage::found;
      can_join() && stage.compare_exchange_strong(found, Stage::joined)) {
    if (const char* bytes = std::getenv(live::heap_sample_variable))
      sample_interval = std::strtoull(bytes, nullptr, 10);
    if (sample_interval != 0) pthread_atfork(nullptr, nullptr, reseed);
    skein_source_heap_start();
  }
  errno = saved_errno;
  return stage != Stage::finding;
}

// For dlsym, which may allocate. Its blocks are zero, and never reused.
class Bootstrap {
 public:
  void* take(size_t size) {
    if (size >= bytes_.size() - used_) return nullptr;
    void* block = &bytes_[used_];
    used_ += (size / alignment + 1) * alignment;
    return block;
  }
  // How much lies from the block's start on; 0 if it is not one of these.
  size_t room_from(const void* block) const {
    const auto offset = reinterpret_cast<uintptr_t>(block) - reinterpret_cast<uintptr_t>(&bytes_);
    return offset < bytes_.size() ? bytes_.size() - offset : 0;
  }

 private:
  static constexpr size_t alignment = alignof(std::max_align_t);
  alignas(alignment) std::array<char, 4096> bytes_{};
  size_t used_ = 0;
};
constinit Bootstrap bootstrap;

template <class Function>
[[gnu::always_inline]] inline auto pass_on(const Function& function, auto... arguments) {
  const Inside inside;
  return function(arguments...);
}

[[gnu::always_inline]] inline void* allocate(const auto& function, size_t bytes,
                                             auto... arguments) {
  if (!is_started()) return bootstrap.take(bytes);
  return note_block(pass_on(function, arguments...), bytes);
}

}  // namespace

bool is_started() {
  return stage.load(std::memory_order_acquire) == Stage::joined || start();
}

}  // namespace skein::heap

using namespace skein::heap;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's are reserved names
extern "C" {

SKEIN_API void* malloc(size_t size) noexcept {
  return allocate(next.malloc, size, size);
}

SKEIN_API void* calloc(size_t count, size_t size) noexcept {
  return allocate(next.calloc, count * size, count, size);
}

SKEIN_API void* aligned_alloc(size_t alignment, size_t size) noexcept {
  return allocate(next.aligned_alloc, size, alignment, size);
}

SKEIN_API void* memalign(size_t alignment, size_t size) noexcept {
  return allocate(next.memalign, size, alignment, size);
}

SKEIN_API void* valloc(size_t size) noexcept {
  return allocate(next.valloc, size, size);
}

SKEIN_API void* pvalloc(size_t size) noexcept {
  return allocate(next.pvalloc, size, size);
}

SKEIN_API int posix_memalign(void** block, size_t alignment, size_t size) noexcept {
  if (!is_started()) return ENOMEM;
  const int error = pass_on(next.posix_memalign, block, alignment, size);
  if (error == 0) note_block(*block, size);
  return error;
}

SKEIN_API void* realloc(void* old, size_t size) noexcept {
  if (const size_t room = bootstrap.room_from(old); room != 0 || !is_started()) {
    void* block = allocate(next.malloc, size, size);
    if (block != nullptr && room != 0) std::memcpy(block, old, std::min(size, room));
    return block;
  }
  const Chosen chosen = let_go(old);
  const uint64_t ticks = chosen == Chosen::no ? 0 : skein_source_ticks();
  void* block = pass_on(next.realloc, old, size);
  if (block != nullptr || size == 0) {
    note_free(old, chosen, ticks);
  } else if (chosen == Chosen::yes && sample_interval != 0) {
    remember(reinterpret_cast<uint64_t>(old));
  }
  return note_block(block, size, old != nullptr);
}

// glibc's calls realloc, but that of another allocator need not.
SKEIN_API void* reallocarray(void* old, size_t count, size_t size) noexcept {
  size_t bytes = 0;
  return realloc(old, __builtin_mul_overflow(count, size, &bytes) ? SIZE_MAX : bytes);
}

SKEIN_API void free(void* block) noexcept {
  if (block == nullptr || bootstrap.room_from(block) != 0 || !is_started()) return;
  // The loader frees what it knew of a library after unmapping it. Unlike a stand-in for dlclose,
  // this also sees what libc unloads by itself.
  if (_r_debug.r_state == r_debug::RT_DELETE) skein_source_unloading();
  note_free(block, let_go(block));
  pass_on(next.free, block);
}

// C23's. The size is only a hint.
SKEIN_API void free_sized(void* block, size_t /*size*/) noexcept {
  free(block);
}

SKEIN_API void free_aligned_sized(void* block, size_t /*alignment*/, size_t /*size*/) noexcept {
  free(block);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
