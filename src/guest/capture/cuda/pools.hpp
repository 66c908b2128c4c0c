// The sizes of the pools behind cudaMallocAsync, as counters.
#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace skein::cuda {

// One thread at a time.
class Pools {
 public:
  struct Level {
    uint64_t pool;  // its address
    int64_t time_ns;
    uint64_t reserved;
    uint64_t used;
  };

  void add(const std::string& device, const Level& level);

 private:
  struct Pool {
    size_t number;
    int64_t latest_ns = 0;
  };

  std::map<uint64_t, Pool> pools_;
};

}  // namespace skein::cuda
