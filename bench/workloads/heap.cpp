// heap COUNT: allocates and frees that many blocks, and prints how many nanoseconds that took.
// Like a parser's, the calls come from a few thousand stacks that are about twenty frames deep.
#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>

namespace {

std::array<void*, 4096> live;
size_t next_place = 0;

template <int kind>
[[gnu::noinline]] void descend(int depth, uint64_t path) {
  if (depth == 0) {
    for (size_t size = 16 + kind; size < 300; size += 40) {
      void*& block = live[next_place++ % live.size()];
      std::free(block);
      block = std::malloc(size);
    }
  } else if (depth > 11 || (path >> depth & 1) == 0) {
    descend<0>(depth - 1, path);
  } else {
    descend<1>(depth - 1, path);
  }
  asm volatile("");  // no tail calls
}

}  // namespace

int main(int /*argc*/, char** argv) {
  const size_t count = std::strtoull(argv[1], nullptr, 10);
  const auto start = std::chrono::steady_clock::now();
  for (uint64_t random = 1; next_place < count;) {
    random = random * 6364136223846793005 + 1442695040888963407;
    descend<0>(16, random >> 40);
  }
  const std::chrono::nanoseconds time = std::chrono::steady_clock::now() - start;
  std::printf("took %lld\n", static_cast<long long>(time.count()));
}
