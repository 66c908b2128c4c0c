// growing_program [keep]: forty frames. It warms up, churns, and with `keep` also grows. It frees
// everything before it exits.
#include <array>
#include <cstdio>
#include <cstdlib>
#include <skein/skein.hpp>

namespace {

constexpr size_t frames = 40;
std::array<void*, frames> history;
std::array<void*, 12> cache;

}  // namespace

extern "C" [[gnu::noinline]] void* checked_malloc(size_t size) {
  void* block = std::malloc(size);
  if (block == nullptr) std::abort();
  return block;
}

// Returns the line that allocates.
extern "C" [[gnu::noinline]] int remember(size_t frame) {
  history.at(frame) = checked_malloc(2 << 20);
  return __LINE__ - 1;
}

extern "C" [[gnu::noinline]] void replace_in_cache(size_t frame) {
  void*& entry = cache.at(frame % cache.size());
  std::free(entry);
  entry = checked_malloc(8 << 20);
}

int main(int argc, char** /*argv*/) {
  int line = 0;
  for (size_t frame = 0; frame < frames; ++frame) {
    replace_in_cache(frame);
    if (argc > 1) line = remember(frame);
    SKEIN_FRAME();
  }
  for (void* block : history) std::free(block);
  for (void* block : cache) std::free(block);
  std::printf("%d", line);
}
