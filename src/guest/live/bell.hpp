// A count that one process raises and others sleep on.
#pragma once

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <climits>
#include <cstdint>
#include <ctime>

namespace skein::live {

class Bell {
 public:
  [[nodiscard]] uint32_t rings() const { return rings_.load(std::memory_order_acquire); }

  // Safe in a signal handler, apart from errno.
  void ring() {
    rings_.fetch_add(1, std::memory_order_release);
    syscall(SYS_futex, &rings_, FUTEX_WAKE, INT_MAX, nullptr, nullptr, 0);
  }

  // Returns once rings() differs from `seen`, on a signal, or after the timeout (under a second).
  void wait(uint32_t seen, int64_t timeout_ns) const {
    const timespec timeout = {0, timeout_ns};
    syscall(SYS_futex, &rings_, FUTEX_WAIT, seen, &timeout, nullptr, 0);
  }

 private:
  std::atomic<uint32_t> rings_;
};

}  // namespace skein::live
