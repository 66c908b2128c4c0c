#include "capture/common/sudden_exit.hpp"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "capture/clock/host_clock.hpp"
#include "capture/common/guard.hpp"
#include "capture/common/redirect.hpp"
#include "capture/common/ticker.hpp"
#include "live/bell.hpp"
#include "recorder/source.hpp"

namespace skein::capture {
namespace {

constexpr int64_t longest_wait_ns = 999'999'999;

// It may be another source's replacement.
void (*next_exit)(int) = nullptr;
constinit std::atomic<pid_t> served_process = 0;
constinit live::Bell asked{};
constinit live::Bell finished{};

void finish_now() {
  if (served_process != getpid()) return;
  const int64_t deadline = clock::host_now_ns() + longest_wait_ns;
  asked.ring();
  for (int64_t left = longest_wait_ns; left > 0 && finished.rings() == 0;
       left = deadline - clock::host_now_ns()) {
    finished.wait(0, left);
  }
}

void finish_and_exit(int status) {
  finish_now();
  next_exit(status);
}

// A program without position-independent code may have an entry of its own that only leads there.
void* find_exit() {
  void* found = dlsym(RTLD_DEFAULT, "_exit");
  Dl_info place{};
  void* symbol = nullptr;
  const bool is_stub = dladdr1(found, &place, &symbol, RTLD_DL_SYMENT) != 0 && symbol != nullptr &&
                       static_cast<const ElfW(Sym)*>(symbol)->st_shndx == SHN_UNDEF;
  return is_stub ? dlsym(RTLD_NEXT, "_exit") : found;
}

// As after pthread_exit() in main(). The first thread is listed first, and stays listed as a
// zombie.
bool are_only_our_threads_left() {
  // This link lasts as long as the first thread, and reading it takes no descriptor.
  if (char first = 0; readlink("/proc/self/exe", &first, 1) > 0) return false;
  std::error_code gone;
  bool is_so = false;
  for (std::filesystem::directory_iterator task("/proc/self/task", gone), end; !gone && task != end;
       task.increment(gone)) {
    std::string status;
    std::getline(std::ifstream(task->path() / "stat"), status, '\0');
    const bool is_first = task->path().filename() == std::to_string(getpid());
    is_so = status.find(is_first ? ") Z " : " (skein-") != std::string::npos;
    if (!is_so) break;
  }
  return is_so && !gone;
}

// The C library calls exit() as the last thread ends, and Skein's threads would keep it from that.
// The second look finds a thread that was started during the first.
void wait_to_be_asked() {
  while (true) {
    asked.wait(0, longest_wait_ns / 4);
    if (asked.rings() != 0) return;
    bool is_over = false;
    guarded([&] { is_over = are_only_our_threads_left(); });
    if (is_over) guarded([&] { is_over = are_only_our_threads_left(); });
    if (!is_over) continue;
    // Under another name, it keeps the threads of other sources from doing the same.
    pthread_setname_np(pthread_self(), "exit");
    std::exit(0);
  }
}

}  // namespace

void before_sudden_exit(void (*finish)()) {
  if (served_process.exchange(getpid()) == getpid()) return;
  start_thread("skein-exit", [finish] {
    wait_to_be_asked();
    guarded(finish);
    skein_source_process_ends();
    finished.ring();
  }).detach();
  if (next_exit != nullptr) return;
  next_exit = reinterpret_cast<void (*)(int)>(find_exit());
  redirect(std::array{Redirection(next_exit, finish_and_exit)});
  std::at_quick_exit(finish_now);
}

int64_t exit_grace_ns() {
  return asked.rings() != 0 ? 0 : 250'000'000;
}

}  // namespace skein::capture
