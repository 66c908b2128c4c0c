// What the programs do besides their planted cause: work that is spread evenly over six functions,
// and the decoys that any real program has.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <string_view>
#include <thread>

// Each batch takes about a millisecond.
void handle_batches(int count);

// Arithmetic for about a microsecond a round. As a function, even an inlined one, it would be what
// a profiler names, in place of its caller.
#define CRUNCH(rounds)                                                          \
  for (uint64_t state = 1, left = uint64_t{600} * (rounds); left > 0; --left) { \
    state ^= state << 13;                                                       \
    state ^= state >> 7;                                                        \
    state ^= state << 17;                                                       \
    asm volatile("" : "+r"(state));                                             \
  }

inline bool is_fixed(int argc, char** argv) {
  return argc > 1 && std::string_view(argv[1]) == "fixed";
}

// A short sleep at the start, a thread that waits for the end, and one that wakes now and then to
// take a lock that nobody else wants.
class Housekeeping {
 public:
  Housekeeping();
  ~Housekeeping();

 private:
  void await_shutdown();
  void send_heartbeats();

  std::mutex mutex_;
  std::condition_variable changed_;
  bool stopping_ = false;
  std::thread watchdog_;
  std::thread heartbeat_;
};
