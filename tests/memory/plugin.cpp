// Built twice, alike but for a name and a size, so that the second takes the first one's addresses.
#include <cstdlib>

extern "C" [[gnu::noinline]] void* LEAK() {
  return std::malloc(BYTES);
}

extern "C" [[gnu::visibility("default")]] void* enter() {
  return LEAK();
}
