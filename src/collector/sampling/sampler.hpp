// Takes the samples and waits of a process and all its descendants, on a thread of its own.
#pragma once

#include <mutex>
#include <thread>

#include "collector/sampling/pace.hpp"
#include "collector/sampling/perf_ring.hpp"
#include "collector/sampling/prober.hpp"
#include "collector/sampling/throttling.hpp"
#include "store/live/live_decoder.hpp"

namespace skein::collector {

class Sampler {
 public:
  // With a pid of 0 it is for the program that this thread starts next; call follow() then.
  // What the kernel refuses becomes a finding.
  Sampler(const Options& options, const live::Gate& gate, int64_t running_pid);
  Sampler(const Sampler&) = delete;
  Sampler& operator=(const Sampler&) = delete;
  ~Sampler();

  void follow(int64_t started_pid, int64_t helper_pid);

  // The living processes that it knows. None if it does not look for them.
  std::optional<std::vector<int64_t>> processes();

  // What has happened so far. Waits that are going on come now and then, or if `gives_all`.
  Harvest take(bool gives_all);
  // Adds it to the decoder's parcel.
  void hand_over(const Harvest& harvest, store::LiveDecoder& decoder) const;

 private:
  void open_rings(std::span<const int64_t> pids);
  void start(int64_t pid);
  [[nodiscard]] Nanos rest_from_samples(Nanos now) const;
  void keep_looking();
  Activity look();
  void read_throttling();
  void empty_rings();
  [[nodiscard]] Nanos age_at(Nanos now) const;

  const SampleOptions options_;
  const live::Gate& gate_;
  int64_t started_pid_ = 0;
  File stop_signal_;

  std::mutex mutex_;  // for all that follows, once the thread runs
  Harvest harvest_;
  CodeMaps code_;
  std::vector<PerfRing> rings_;
  std::vector<PerfRing::RecordAt> places_;
  std::optional<Tasks> tasks_;
  std::optional<Prober> prober_;
  std::optional<Throttling> throttling_;
  Nanos throttled_ = 0;
  Pace pace_;
  Nanos started_ = 0;
  Nanos flushed_ = 0;

  std::thread thread_;
};

}  // namespace skein::collector
