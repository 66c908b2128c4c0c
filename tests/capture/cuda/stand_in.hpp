// The driver's side of a CUPTI that needs no GPU. Records are stepped through by the real one.
//
// The variable CUPTI_STAND_IN chooses what it behaves as:
//   (unset)     13.0.85, which has one subscriber
//   12.8        crashes when it is refused a buffer
//   13.0.48     crashes when it is flushed
//   13.3        serves several subscribers, if all of them use the functions that end in _v2
//   own_clock   takes no clock from its user
//   no_paging   cannot follow unified memory
//   taken       has a subscriber already
#pragma once

#include <cuda.h>
#include <cupti_activity.h>
#include <cupti_callbacks.h>

#include <functional>
#include <string>

namespace stand_in {

// Reports a call to those who asked for it, around `inside`, which gets its correlation id.
void call(CUpti_CallbackDomain domain, CUpti_CallbackId id,
          const std::function<void(uint32_t)>& inside = {}, const void* parameters = nullptr,
          int result = 0);

// A callback of the domain for resources.
void announce(CUpti_CallbackIdResource event, void* descriptor);

// The handle of a stream or of a graph's node is its id. This stream is of another context.
constexpr uintptr_t foreign_stream = 999;

// Goes into the buffer of each receiver that has enabled the kind. `make` is given that receiver's
// clock. A buffer with an unfinished record is withheld from all but a forced flush.
using Clock = std::function<uint64_t()>;
void add(CUpti_ActivityKind kind, const std::function<std::string(const Clock&)>& make,
         bool is_finished = true);
void drop(size_t records);

bool holds_buffers();
bool traces_kernels();
// Callbacks and records so far, which are what CUPTI costs a program.
size_t work_done();
// Those that the calling thread has made.
size_t own_flushes();

// As Python's os._exit() does it, from a shared library.
[[noreturn]] void exit_suddenly();

}  // namespace stand_in
