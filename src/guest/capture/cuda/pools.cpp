#include "capture/cuda/pools.hpp"

#include "recorder/source.hpp"

namespace skein::cuda {

void Pools::add(const std::string& device, const Level& level) {
  Pool& pool = pools_.try_emplace(level.pool, Pool{pools_.size() + 1}).first->second;
  // Another thread's buffer has brought a later level already.
  if (level.time_ns < pool.latest_ns) return;
  pool.latest_ns = level.time_ns;
  const std::string name = device + ": pool " + std::to_string(pool.number);
  skein_source_counter((name + " reserved bytes").c_str(), level.time_ns,
                       static_cast<int64_t>(level.reserved));
  skein_source_counter((name + " used bytes").c_str(), level.time_ns,
                       static_cast<int64_t>(level.used));
}

}  // namespace skein::cuda
