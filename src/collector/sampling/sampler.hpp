// Samples the programs that this thread starts from now on, and all their descendants.
#pragma once

#include <mutex>
#include <thread>

#include "collector/sampling/perf_ring.hpp"
#include "collector/sampling/tasks.hpp"
#include "store/live/live_decoder.hpp"

namespace skein::collector {

// A ring can fill up in the time that the collector takes for one block, so a thread of its own
// empties them.
class Sampler {
 public:
  // Throws an Error if the kernel refuses.
  Sampler(const SampleOptions& options, const live::Gate& gate);
  Sampler(const Sampler&) = delete;
  Sampler& operator=(const Sampler&) = delete;
  ~Sampler();

  // Adds all that has happened so far to the decoder's parcel.
  void deliver(store::LiveDecoder& decoder, bool is_last);

 private:
  void keep_emptying();
  void empty_rings();

  Nanos period_;
  File stop_signal_;
  std::mutex mutex_;  // for the next three
  std::vector<PerfRing> rings_;
  std::vector<PerfRing::RecordAt> places_;
  Tasks tasks_;
  std::thread thread_;
};

}  // namespace skein::collector
