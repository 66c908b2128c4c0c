// Hardware counters for each kernel, as `--gpu-counters` names them.
#pragma once

#include <map>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "capture/rocm/sdk.hpp"

namespace skein::rocm {

// By "counter.NAME".
using CounterValues = std::map<std::string, double>;

// Thread-safe, once it has started.
class Counters {
 public:
  // Does nothing unless some are wanted. What stands in their way is a finding.
  void start(uint32_t version, sdk::Handle context, sdk::CounterChoice choose,
             sdk::CounterCallback take);

  // 0 if that GPU can count none of them.
  sdk::Handle configuration_for(sdk::Handle agent);
  // A counter comes once for each instance of its hardware block.
  CounterValues sums_of(std::span<const sdk::CounterReading> readings);

  // Around a fork.
  void lock() { mutex_.lock(); }
  void unlock() { mutex_.unlock(); }

 private:
  sdk::Handle configure(sdk::Handle agent);

  sdk::CounterFunctions functions_{};
  std::vector<std::string> wanted_;

  std::mutex mutex_;
  std::map<sdk::Handle, sdk::Handle> configurations_;  // by agent
  std::map<sdk::Handle, std::string> keys_;            // by counter
};

}  // namespace skein::rocm
