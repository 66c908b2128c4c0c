// The zones that the source has open on a thread. PyTorch's ranges need not nest, and zones must.
#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <vector>

#include "capture/pytorch/sites.hpp"

namespace skein::pytorch {

// One nn.Module. It is never freed.
struct Module {
  std::string name;           // "nn.Module: Linear_3"
  std::string backward_name;  // for the part of a backward pass that it gave rise to
};

// What work on a thread is charged to. Either may be null.
struct Origin {
  const Line* line = nullptr;
  const Module* module = nullptr;
};

// A range of the program's own, which any thread may end.
struct Range {
  std::string name;
  std::atomic<bool> has_ended = false;
};

class OpenZones {
 public:
  struct Open {
    const void* key = nullptr;  // what its end is known by
    Label label{};
    Origin origin;      // of what runs inside it
    Position position;  // of the interpreter as it began, if `origin.line` holds while it is there
    std::shared_ptr<Range> range;
    skein_id zone = 0;
  };

  // Made on first use, and freed when the thread ends.
  static OpenZones& of_this_thread();

  // The innermost, or a blank one.
  const Open& top();
  // The label's name must last until the zone's end.
  void begin(Open open, const skein_arg* args = nullptr);
  // A key that this thread does not have open is ignored.
  void end(const void* key);

 private:
  void end_beneath_others(size_t index);

  std::vector<Open> open_ = std::vector<Open>(1);
};

}  // namespace skein::pytorch
