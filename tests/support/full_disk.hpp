// While it lives, this process cannot make a file larger than the limit, as if the disk were full.
#pragma once

#include <sys/resource.h>

#include <csignal>

namespace skein::test {

class FullDisk {
 public:
  explicit FullDisk(rlim_t bytes) {
    getrlimit(RLIMIT_FSIZE, &usual_limit_);
    const rlimit small = {bytes, usual_limit_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &small);
  }
  FullDisk(const FullDisk&) = delete;
  FullDisk& operator=(const FullDisk&) = delete;
  ~FullDisk() {
    setrlimit(RLIMIT_FSIZE, &usual_limit_);
    std::signal(SIGXFSZ, usual_handler_);
  }

 private:
  sighandler_t usual_handler_ = std::signal(SIGXFSZ, SIG_IGN);
  rlimit usual_limit_{};
};

}  // namespace skein::test
