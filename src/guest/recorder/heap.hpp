// What libskein offers src/guest/capture/heap. As with recorder/source.hpp, it is exported but
// private. Nothing here allocates, or changes errno.
#pragma once

#include <skein/abi.h>

#include "unwind/rule.hpp"

namespace skein::source {

// The registers as they will be when the function that this is inlined into returns.
[[gnu::always_inline]] inline unwind::Registers own_caller() {
  return {unwind::without_signature(reinterpret_cast<uint64_t>(__builtin_return_address(0))),
          reinterpret_cast<uint64_t>(__builtin_dwarf_cfa()),
          *static_cast<const uint64_t*>(__builtin_frame_address(0))};
}

struct HeapBlock {
  uint64_t address;
  uint64_t bytes;
  uint64_t weight;  // the bytes that it stands for; 0 for just its own
  bool is_resized;
  bool is_python_arena = false;  // it gets no stack of the program's
};

}  // namespace skein::source

extern "C" {

// malloc is called before libskein's constructor, so this joins the session in its place.
SKEIN_API void skein_source_heap_start();
// To be called while the loader is unloading a library.
SKEIN_API void skein_source_unloading();

// An address changes hands inside the allocator. So a block is told of after the allocator's call,
// and a free is timed before it: `ticks` is from skein_source_ticks(), or 0 for now.
SKEIN_HOT_API void skein_source_heap_allocated(const skein::source::HeapBlock* block,
                                               const skein::unwind::Registers* caller);
SKEIN_HOT_API void skein_source_heap_freed(uint64_t address, uint64_t ticks, bool is_doubtful);
SKEIN_HOT_API uint64_t skein_source_ticks();
}
