// A program that knows nothing of Skein, and whose functions allocate known amounts.
#include <dlfcn.h>
#include <malloc.h>
#include <sys/wait.h>
#include <unistd.h>

#include <sys/mman.h>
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

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" [[gnu::weak, gnu::visibility("default")]] void __asan_init();

#define SCENE extern "C" [[gnu::noinline]] void

extern "C" [[gnu::constructor]] void before_main() {
  kept = std::malloc(1001);
}

extern "C" [[gnu::destructor]] void after_main() {
  kept = std::malloc(1002);
}

// NOLINTNEXTLINE(misc-use-internal-linkage): only then does DWARF have its full name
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
  for (size_t size = 1000; size <= 100'000; size += 1000) block = keep(std::realloc(block, size));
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
  // AddressSanitizer's operator new ends the program instead of throwing.
  if (&__asan_init != nullptr) return;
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

// Only the second is temporary.
SCENE make_pair() {
  void* first = std::malloc(200);
  std::free(std::malloc(200));
  std::free(first);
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

void in_pairs(char** /*arguments*/) {
  for (size_t i = 0; i < 200'000; ++i) make_pair();
}

// As a coroutine without tables of its own: they say that its caller lies in the guard page.
void switched(char** /*arguments*/) {
#if defined(__x86_64__)
  constexpr size_t size = 64 << 10;
  auto* stack =
      static_cast<char*>(mmap(nullptr, 2 * size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  mprotect(stack, size, PROT_READ | PROT_WRITE);
  asm volatile("mov %%rsp, %%rbx; mov %0, %%rsp; call leak; mov %%rbx, %%rsp"
               :
               : "r"(stack + size)
               : "rax", "rbx", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", "memory");
#else
  leak();
#endif
}

void siblings(char** /*arguments*/) {
  keep_small(1);
  for (int i = 0; i < 100; ++i) {
    if (fork() == 0) {
      keep_small(2048);
      _exit(0);
    }
    wait(nullptr);
  }
}

// Each number has a stack of its own, with a frame for each of its bits.
[[gnu::noinline]] void branch(unsigned number, int bits) {
  if (bits == 0) return std::free(keep(std::malloc(16)));
  if (number % 2 == 0) {
    branch(number / 2, bits - 1);
    kept = nullptr;
  } else {
    branch(number / 2, bits - 1);
    kept = keep(nullptr);
    kept = nullptr;
  }
}

void branching(char** /*arguments*/) {
  for (unsigned i = 0; i < 200'000; ++i) branch(i * 0x9e3779b9, 32);
  leak();
}

void killed(char** /*arguments*/) {
  leak();
  std::raise(SIGKILL);
}

}  // namespace

int main(int /*argc*/, char** argv) {
  const std::map<std::string, void (*)(char**)> scenes = {
      {"known", known},       {"forked", forked},     {"plugins", plugins},
      {"many", many},         {"killed", killed},     {"switched", switched},
      {"siblings", siblings}, {"in-pairs", in_pairs}, {"branching", branching}};
  scenes.at(argv[1])(argv + 2);
}
// NOLINTEND(clang-analyzer-unix.Malloc,clang-analyzer-cplusplus.NewDeleteLeaks)
