// Makes waits of the scheduler's switches, and explains each by the call in which it began. Without
// switches, the calls that block are the waits.
#pragma once

#include "formats/nsight/entities.hpp"

namespace skein::nsight {

// None for a function of the operating system that mostly returns without blocking.
std::optional<WaitReason> reason_of_os_call(std::string_view name);

class Waits {
 public:
  Waits(Tables& tables, Strings& strings, Entities& entities, Import& import);

  struct Call {
    int64_t thread = 0;  // the global id
    int64_t name = 0;    // of a string; `null` for a call of CUDA
    Nanos start = 0;
    Nanos duration = 0;
    StackId stack{};
    std::optional<WaitReason> reason;
  };
  void add(const Call& call);
  // A stack that was taken as the thread left its processor.
  void add_stack(int64_t thread, Nanos time, StackId stack);

  // Call it last.
  void read_switches();

 private:
  struct Step;
  class Walk;

  Tables& tables_;
  Strings& strings_;
  Entities& entities_;
  Import& import_;
  bool has_switches_;
  SpillSort steps_;  // by thread and time
};

}  // namespace skein::nsight
