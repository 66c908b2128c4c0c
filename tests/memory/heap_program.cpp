// A program that knows nothing of Skein, and whose functions allocate known amounts.
#include <dlfcn.h>
#include <malloc.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <new>
#include <string>
#include <thread>

// NOLINTBEGIN(clang-analyzer-unix.Malloc,clang-analyzer-cplusplus.NewDeleteLeaks): on purpose
namespace {

void* volatile kept;

void* keep(void* block) {
  kept = block;
  return block;
}

}  // namespace

#define SCENE extern "C" [[gnu::noinline]] void

extern "C" [[gnu::constructor]] void before_main() {
  kept = std::malloc(1001);
}

extern "C" [[gnu::destructor]] void after_main() {
  kept = std::malloc(1002);
}

[[gnu::always_inline]] inline void inlined_leak() {
  kept = std::malloc(1000);  // the tests look for this line
}

SCENE leak() {
  for (int i = 0; i < 100; ++i) inlined_leak();
}

SCENE reach_peak() {
  std::array<void*, 64> blocks{};
  for (void*& block : blocks) block = std::malloc(1 << 20);
  for (void* block : blocks) std::free(block);
}

SCENE reuse() {
  for (int i = 0; i < 5000; ++i) std::free(std::malloc(48));
}

SCENE grow() {
  void* block = nullptr;
  for (size_t size = 1000; size <= 100'000; size += 1000) block = std::realloc(block, size);
  const volatile size_t too_much = SIZE_MAX / 2;
  if (void* larger = std::realloc(block, too_much)) block = larger;
  kept = block;
}

SCENE use_every_form() {
  void* block = nullptr;
  if (posix_memalign(&block, 64, 1) == 0) std::free(block);
  std::free(std::calloc(2, 1));
  std::free(std::aligned_alloc(4, 4));
  std::free(memalign(64, 8));
  std::free(valloc(16));
  std::free(reallocarray(nullptr, 4, 8));
  operator delete(keep(operator new(64)));
  operator delete[](keep(operator new[](128)));
  operator delete(keep(operator new(256, std::nothrow)), 256);
  operator delete (keep(operator new (512, std::align_val_t{128})), std::align_val_t{128});
  try {
    const volatile size_t too_much = SIZE_MAX / 2;
    kept = operator new(too_much);
  } catch (const std::bad_alloc&) {
    std::puts("bad_alloc");
  }
}

// The other thread frees each block, and the allocator hands its address back at once.
SCENE hand_over(std::array<std::atomic<void*>, 64>& queue, size_t count) {
  for (size_t i = 0; i < count; ++i) {
    while (queue[i % queue.size()] != nullptr) std::this_thread::yield();
    queue[i % queue.size()] = std::malloc(2000);
  }
}

SCENE leak_in_child() {
  std::free(kept);
  kept = std::malloc(777);
}

SCENE leak_in_handler(int /*number*/) {
  kept = std::malloc(555);
}

SCENE raise_signal() {
  std::signal(SIGUSR1, leak_in_handler);
  std::raise(SIGUSR1);
}

SCENE keep_small(size_t size) {
  kept = std::malloc(size);
}

SCENE drop_small(size_t size) {
  std::free(std::malloc(size));
}

namespace {

void known(char** /*arguments*/) {
  leak();
  reuse();
  reach_peak();
  grow();
  use_every_form();
  raise_signal();
  constexpr size_t count = 20'000;
  std::array<std::atomic<void*>, 64> queue{};
  std::thread taker([&] {
    for (size_t i = 0; i < count; ++i) {
      while (queue[i % queue.size()] == nullptr) std::this_thread::yield();
      std::free(queue[i % queue.size()].exchange(nullptr));
    }
  });
  hand_over(queue, count);
  taker.join();
}

void forked(char** /*arguments*/) {
  leak();
  if (fork() == 0) {
    leak_in_child();
    _exit(0);
  }
  wait(nullptr);
}

void plugins(char** paths) {
  for (; *paths != nullptr; ++paths) {
    void* library = dlopen(*paths, RTLD_NOW);
    kept = reinterpret_cast<void* (*)()>(dlsym(library, "enter"))();
    dlclose(library);
  }
}

// Sizes run through 1 to 500, in step with any even interval.
void many(char** /*arguments*/) {
  for (size_t i = 0; i < 400'000; ++i) {
    keep_small(i % 500 + 1);
    drop_small(3 * (i % 500 + 1));
  }
}

void killed(char** /*arguments*/) {
  leak();
  std::raise(SIGKILL);
}

}  // namespace

int main(int /*argc*/, char** argv) {
  const std::map<std::string, void (*)(char**)> scenes = {{"known", known},
                                                          {"forked", forked},
                                                          {"plugins", plugins},
                                                          {"many", many},
                                                          {"killed", killed}};
  scenes.at(argv[1])(argv + 2);
}
// NOLINTEND(clang-analyzer-unix.Malloc,clang-analyzer-cplusplus.NewDeleteLeaks)
