// An unmarked loop of frames, of which a few stop to rebuild the whole map. The fix never does.
#include "ordinary.hpp"

[[gnu::noinline]] void rebuild_navigation_mesh() {
  CRUNCH(250'000);
}

int main(int argc, char** argv) {
  const bool fixed = is_fixed(argc, argv);
  const Housekeeping housekeeping;
  for (int frame = 0; frame < 200; ++frame) {
    handle_batches(5);
    if (!fixed && frame % 50 == 30) rebuild_navigation_mesh();
  }
}
