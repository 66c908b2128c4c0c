// Records from static constructors and destructors, as a program or as a library.
#include <skein/skein.hpp>

#include <cstdlib>

namespace {

// With OWN_TRACE set it opens the session itself, as a Vulkan layer would.
struct Static {
  Static() noexcept {
    if (const char* path = std::getenv("OWN_TRACE")) skein_start(path, nullptr);
    SKEIN_ZONE("constructor");
  }
  ~Static() { SKEIN_ZONE("destructor"); }
} instance;

[[gnu::destructor]] void last_of_all() {
  SKEIN_ZONE("unload");
}

}  // namespace

#ifdef AS_PLUGIN
extern "C" [[gnu::visibility("default")]] void work() {
  SKEIN_ZONE("work");
}
#else
int main() {
  SKEIN_ZONE("work");
}
#endif
