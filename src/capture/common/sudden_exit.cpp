#include "capture/common/sudden_exit.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <array>
#include <atomic>

#include "capture/clock/host_clock.hpp"
#include "capture/common/guard.hpp"
#include "capture/common/redirect.hpp"
#include "capture/common/ticker.hpp"
#include "live/bell.hpp"

namespace skein::capture {
namespace {

constexpr int64_t longest_wait_ns = 999'999'999;

// It may be another source's replacement.
void (*next_exit)(int) = nullptr;
constinit std::atomic<pid_t> served_process = 0;
constinit live::Bell asked{};
constinit live::Bell finished{};

void finish_and_exit(int status) {
  if (served_process == getpid()) {
    const int64_t deadline = clock::host_now_ns() + longest_wait_ns;
    asked.ring();
    for (int64_t left = longest_wait_ns; left > 0 && finished.rings() == 0;
         left = deadline - clock::host_now_ns()) {
      finished.wait(0, left);
    }
  }
  next_exit(status);
}

}  // namespace

void before_sudden_exit(void (*finish)()) {
  if (served_process.exchange(getpid()) == getpid()) return;
  start_thread("skein-exit", [finish] {
    while (asked.rings() == 0) asked.wait(0);
    guarded(finish);
    finished.ring();
  }).detach();
  if (next_exit != nullptr) return;
  next_exit = reinterpret_cast<void (*)(int)>(dlsym(RTLD_DEFAULT, "_exit"));
  redirect(std::array{Redirection(next_exit, finish_and_exit)});
}

}  // namespace skein::capture
