// An entry of a cache that threads and signal handlers share without a lock.
#pragma once

#include <atomic>
#include <cstdint>

namespace skein::recorder {

// Each half is written apart, and `check` tells whether they belong together.
struct CachedWord {
  std::atomic<uint64_t> word;
  std::atomic<uint64_t> check;  // the word, and a tag for what it was asked by
};

}  // namespace skein::recorder
