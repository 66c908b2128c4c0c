// What a program counts of its own events, in a shared file and apart from Skein.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

namespace skein::test {

struct Tally {
  struct alignas(64) Thread {
    std::atomic<int64_t> tid;
    std::atomic<uint64_t> called;    // calls that record an event, before they are made
    std::atomic<uint64_t> returned;  // and afterwards
    std::atomic<uint64_t> ended;     // zones whose end has returned
  };

  std::atomic<uint32_t> count;
  std::array<Thread, 64> threads;
};

}  // namespace skein::test
