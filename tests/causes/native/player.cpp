// The main thread waits for frames from a slow decoder's thread. The fix decodes faster.
#include "channel.hpp"
#include "ordinary.hpp"

[[gnu::noinline]] void decode_frame(bool fixed) {
  CRUNCH(fixed ? 500 : 10'000);
}

int main(int argc, char** argv) {
  const bool fixed = is_fixed(argc, argv);
  const Housekeeping housekeeping;
  Channel frames;
  std::thread decoder([&] {
    for (int frame = 0; frame < 200; ++frame) {
      decode_frame(fixed);
      frames.send(frame);
    }
    frames.send(Channel::end);
  });
  while (frames.receive() != Channel::end) handle_batches(4);
  decoder.join();
}
