#include "recorder/readable_stack.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>

#include "recorder/guards.hpp"

namespace skein::recorder {

// The kernel reads the mask before it rejects the operation, and every sandbox allows this call.
bool is_readable(uint64_t address) {
  const KeepErrno keep_errno;
  constexpr int no_operation = -1;
  return syscall(SYS_rt_sigprocmask, no_operation, address, 0, 8) != 0 && errno != EFAULT;
}

uint64_t ReadableStack::probe(Memory& memory, uint64_t start, uint64_t end, uint64_t wanted) {
  while (end < wanted && (end - start) / page + 1 < 1 << count_bits && is_readable(end))
    end += page;
  memory.store(start / page << count_bits | (end - start) / page, std::memory_order_relaxed);
  return end;
}

}  // namespace skein::recorder
