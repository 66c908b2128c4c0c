#include "tables/sampled_threads.hpp"

namespace skein::tables {

void SampledThreads::see(const auto& event, TimeRange time) {
  Seen& seen = seen_[{event.process, event.tid}];
  if (seen.name.empty() || (time.end >= seen.time.end && !event.thread_name.empty()))
    seen.name = event.thread_name;
  seen.time.include(time);
}

void SampledThreads::note(const Parcel& parcel) {
  for (const CpuSample& sample : parcel.cpu_samples) see(sample, {sample.time, sample.time});
  for (const CpuWait& wait : parcel.cpu_waits) see(wait, {wait.start, wait.end()});
}

std::vector<Thread> SampledThreads::rows() const {
  std::vector<Thread> threads;
  for (const auto& [id, seen] : seen_) {
    if (described_.contains(id)) continue;
    threads.push_back({.process = id.first,
                       .tid = id.second,
                       .name = seen.name,
                       .start = seen.time.start,
                       .end = seen.time.end});
  }
  return threads;
}

}  // namespace skein::tables
