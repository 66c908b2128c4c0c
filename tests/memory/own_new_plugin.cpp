// Replaces operator new for itself, and tells whether that was used.
#include <cstdlib>
#include <new>

namespace {
int calls = 0;
}

// NOLINTBEGIN(misc-new-delete-overloads): nothing is deleted
[[gnu::noinline]] void* operator new(size_t size) {
  ++calls;
  void* block = std::malloc(size);
  if (block == nullptr) throw std::bad_alloc();
  return block;
}
// NOLINTEND(misc-new-delete-overloads)

extern "C" [[gnu::visibility("default")]] int enter() {
  static void* const volatile kept = operator new(333);
  return kept != nullptr ? calls : 0;
}
