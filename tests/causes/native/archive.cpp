// Reads blocks through a pipe from a child that is slow to unpack them. The fix unpacks faster.
#include <sys/wait.h>
#include <unistd.h>

#include <array>

#include "ordinary.hpp"

using Block = std::array<char, 4096>;

[[gnu::noinline]] void unpack_block(bool fixed) {
  CRUNCH(fixed ? 400 : 8000);
}

int main(int argc, char** argv) {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) return 1;
  Block block{};
  if (fork() == 0) {
    for (int i = 0; i < 250; ++i) {
      unpack_block(is_fixed(argc, argv));
      if (write(ends[1], block.data(), block.size()) < 0) return 1;
    }
    return 0;
  }
  close(ends[1]);
  const Housekeeping housekeeping;
  while (read(ends[0], block.data(), block.size()) > 0) handle_batches(3);
  wait(nullptr);
}
