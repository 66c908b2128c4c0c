// What names tell of zones. What they tell of kernels is in kernel_families.hpp.
#pragma once

#include <optional>
#include <string>

#include "model/events.hpp"
#include "model/kernel_families.hpp"

namespace skein {

enum class Role : uint8_t {
  zone,  // the program's own
  operation,
  module,
  function,  // an interpreter's
  lock_wait,
  profiler,  // it spans the recording, and is no work
  // From here on, calls of a GPU's API.
  call,
  wait,
  transfer,  // it may wait, too
  allocation,
  build,
};

Role role_of(const Site& site);
constexpr bool is_api_call(Role role) {
  return role >= Role::call;
}
constexpr bool may_wait_for_gpu(Role role) {
  return role == Role::wait || role == Role::transfer;
}

// Whether it may be long for waiting: on a GPU, a lock, the display or another rank.
bool is_known_to_wait(const Site& site);

// A call of a GPU's API that has failed has this argument, with the API's name of the error.
constexpr std::string_view error_argument = "error";

// The driver moves pages of unified memory by itself, with no call that launches the copy.
bool is_migration(const GpuOp& op);

// The waits for a lock are zones of this category, and its holds async zones. Their argument tells
// it from other locks of its process.
constexpr std::string_view lock_category = "lock";
constexpr std::string_view lock_argument = "lock";
constexpr std::string_view lock_wait_prefix = "wait: ";
constexpr std::string_view lock_hold_prefix = "hold: ";
// The series of frames to which a frame mark belongs.
inline std::string_view frames_of(const Mark& mark) {
  return mark.site.name.empty() ? "frame" : mark.site.name;
}
// With its number folded.
constexpr std::string_view training_step = "ProfilerStep#N";

// "Linear_12" and "layers.3.mlp" become "Linear_N" and "layers.N.mlp".
std::string with_numbers_folded(std::string_view name);
// Whether `wanted` is that name, as it is or with its numbers folded.
bool is_called(std::string_view name, std::string_view wanted);
// Folds only what differs from run to run: "ProfilerStep#12" and "object at 0x7f3a5c00" become
// "ProfilerStep#N" and "object at 0xN".
std::string with_serials_folded(std::string_view name);

bool is_of_backward_pass(const Site& site);

// What a zone in which ranks wait for one another is matched by; empty for any other.
std::string_view collective_of_zone(std::string_view name);

// The shapes of an operator's inputs, if it has them.
std::string shapes_in(Args args);

constexpr std::string_view rank_property = "rank";
std::optional<int64_t> rank_of(const Process& process);

// A thread with this property is a row that a profiler made up for notes of its own.
constexpr std::string_view made_up_property = "made_up";

// The argument in which PyTorch gives a pool's live bytes after each call of its allocator.
constexpr std::string_view level_argument = "Total Allocated";

// A queue with this property is a device's own engine, on which the program starts nothing.
constexpr std::string_view streamless_property = "streamless";

}  // namespace skein
