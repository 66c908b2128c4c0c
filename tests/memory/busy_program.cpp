// A program that knows nothing of Skein, and spends known times in its functions.
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <string_view>
#include <thread>
#include <vector>

namespace {

double own_seconds() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
}

[[gnu::always_inline]] inline void spin(double seconds) {
  for (const double end = own_seconds() + seconds; own_seconds() < end;) {
    for (int i = 0; i < 200'000; ++i) asm volatile("");
  }
}

// As a container's runtime may.
void forbid(unsigned system_call) {
  std::array<sock_filter, 4> rules = {
      {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0), BPF_JUMP(BPF_JMP | BPF_JEQ, system_call, 0, 1),
       BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | EPERM), BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)}};
  const sock_fprog filter = {rules.size(), rules.data()};
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter);
}

}  // namespace

extern "C" [[gnu::noinline]] void seventy(double seconds) {
  spin(0.7 * seconds);
}

extern "C" [[gnu::noinline]] void thirty(double seconds) {
  spin(0.3 * seconds);
}

namespace {

void work_with_64_mib() {
  usleep(50'000);
  const std::vector<char> resident(64 << 20, 1);
  asm volatile("" : : "r"(resident.data()) : "memory");
  seventy(1);
}

// As programs do to get huge pages. The kernel tells of the new pages when their rights change.
void move_to_anonymous_pages(uintptr_t address) {
  const size_t size = getpagesize();
  void* page = reinterpret_cast<void*>(address / size * size);
  void* copy =
      mmap(nullptr, size, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  std::memcpy(copy, page, size);
  if (mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, page) == MAP_FAILED) std::abort();
  mprotect(page, size, PROT_READ | PROT_EXEC);
}

}  // namespace

int main(int /*argc*/, char** argv) {
  const std::string_view scene = argv[1];
  if (scene == "split") {
    for (int i = 0; i < 30; ++i) {
      seventy(0.1);
      thirty(0.1);
    }
  } else if (scene == "tree") {
    std::thread sleeper([] {
      prctl(PR_SET_NAME, "sleeper");
      usleep(300'000);
      thirty(0.2);
    });
    if (fork() == 0) {
      seventy(0.2);
      _exit(0);
    }
    wait(nullptr);
    sleeper.join();
  } else if (scene == "large") {
    work_with_64_mib();
  } else if (scene == "first-thread-ends") {
    std::thread(work_with_64_mib).detach();
    pthread_exit(nullptr);
  } else if (scene == "moved-code") {
    move_to_anonymous_pages(reinterpret_cast<uintptr_t>(seventy));
    seventy(0.5);
  } else if (scene == "bursts") {
    for (int i = 0; i < 40; ++i) {
      const std::jthread other(seventy, 0.01);
      thirty(0.02);
    }
  } else {
    forbid(scene == "without-ioctl" ? SYS_ioctl : SYS_perf_event_open);
    execv(argv[2], argv + 2);
  }
}
