// Follows the calls of RCCL, to tell what each of its kernels does. They all have one name, and a
// group of calls becomes one kernel for each communicator, which is launched as the group ends.
#pragma once

#include <skein/abi.h>

#include <string_view>

#include "capture/rocm/origins.hpp"

namespace skein::rocm {

// Thread-safe. All is called on the thread of the call; `parameters` is the function's structure.
class Rccl {
 public:
  struct Function;
  // Null for one that is not worth a zone.
  static const Function* function_named(std::string_view name);
  // Null if that status is no failure.
  static const char* error_named(int32_t status);

  void enter(const Function& function, const std::byte* parameters, skein_id zone);
  void leave(const Function& function, const std::byte* parameters, bool has_failed);
  // A kernel is being launched into that stream.
  static std::optional<Collective> take_launched(uint64_t stream);

  // Around a fork.
  void lock() { mutex_.lock(); }
  void unlock() { mutex_.unlock(); }

 private:
  struct Communicator {
    uint64_t identity = 0;  // 0 if its making was not seen
    uint64_t splits = 0;
    int32_t ranks = 0;
    int32_t rank = 0;
  };

  Communicator describe(uint64_t handle);
  void note_made(const Function& function, const std::byte* parameters);

  std::mutex mutex_;
  std::unordered_map<uint64_t, Communicator> communicators_;
};

}  // namespace skein::rocm
