// Tells what a blocked thread waits for, from the system call that it is in.
#pragma once

#include <functional>

#include "collector/sampling/descriptors.hpp"
#include "collector/sampling/futexes.hpp"

namespace skein::collector {

// What a call's pointers lead to. The thread may use that memory for something else as soon as it
// runs, so this is to be trusted only if it has not run since the call was seen.
struct CallMemory {
  std::vector<int64_t> descriptors;
  std::string path;
};
CallMemory memory_of(int64_t tid, const SystemCall& call);

class Blockages {
 public:
  // find_children(task) adds that thread's children to the family.
  Blockages(const Family& family, std::function<void(const Task&)> find_children)
      : futexes(family),
        family_(family),
        find_children_(std::move(find_children)),
        descriptors_(family) {}

  // All but the frames. `callers` are their addresses, from the innermost.
  Blockage describe(const Task& task, const ThreadFiles& files, const SystemCall& call,
                    const CallMemory& memory, std::span<const uint64_t> callers,
                    const CodeMap& code, std::vector<ModuleText>& new_modules);

  Futexes futexes;

 private:
  // `key` tells one set of a thread's descriptors from another, and list() gives them.
  Blockage describe_set(const Task& task, uint64_t key, auto&& list);

  const Family& family_;
  std::function<void(const Task&)> find_children_;
  Descriptors descriptors_;
  std::map<std::pair<int64_t, uint64_t>, Blockage> sets_;
  Nanos sets_expire_ = 0;
};

// The little that can be told where the system call is hidden.
Blockage blockage_at(std::string_view wait_channel);

}  // namespace skein::collector
