// Python keeps its small objects in arenas that it maps itself, past malloc. Each arena is recorded
// as one block, of no line: the line that opens an arena is mostly one whose objects are soon gone,
// and another's then keep it alive.
#include <cstddef>

#include "capture/heap/blocks.hpp"

namespace skein::heap {

// PyObjectArenaAllocator.
// NOLINTNEXTLINE(misc-use-internal-linkage): Python's functions take it
struct ArenaAllocator {
  void* context;
  void* (*allocate)(void* context, size_t bytes);
  void (*release)(void* context, void* arena, size_t bytes);
};

// The loader leaves these null in a program without Python.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" [[gnu::weak]] void PyObject_GetArenaAllocator(ArenaAllocator*);
extern "C" [[gnu::weak]] void PyObject_SetArenaAllocator(ArenaAllocator*);
// NOLINTEND(readability-identifier-naming)

namespace {

constinit ArenaAllocator pythons{};

void* map_arena(void* context, size_t bytes) {
  const Inside inside;
  return pythons.allocate(context, bytes);
}

void* allocate_arena(void* context, size_t bytes) {
  return note_block(map_arena(context, bytes), bytes, /*is_resized=*/false,
                    /*is_python_arena=*/true);
}

void release_arena(void* context, void* arena, size_t bytes) {
  note_free(arena, let_go(arena));
  const Inside inside;
  pythons.release(context, arena, bytes);
}

// Before main(), and so before Python has any arena.
[[gnu::constructor]] void watch_arenas() {
  if (PyObject_SetArenaAllocator == nullptr || !is_started()) return;
  PyObject_GetArenaAllocator(&pythons);
  ArenaAllocator watching = {pythons.context, allocate_arena, release_arena};
  PyObject_SetArenaAllocator(&watching);
}

}  // namespace
}  // namespace skein::heap
