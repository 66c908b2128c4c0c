// The parts of a thread's wall time that a cut can shorten: its waits, and running time that no
// sample caught, which may be of any length. Any other sample is an instant, and stays or goes as a
// whole.
#pragma once

#include "model/samples.hpp"
#include "model/time_range.hpp"

namespace skein::timeline {

inline bool is_stretch(const CpuSample& sample) {
  return sample.count == 0 && sample.period > 0 && is_valid_span(sample.time, sample.period);
}

inline TimeRange stretch_of(const CpuSample& sample) {
  return {sample.time - sample.period, sample.time};
}

inline TimeRange stretch_of(const CpuWait& wait) {
  return {wait.start, wait.end()};
}

// `part` lies within the stretch. What is counted stays with one end, so that the parts add up.
inline CpuSample part_of(CpuSample sample, TimeRange part) {
  if (part.end < sample.time) sample.cycles = sample.instructions = sample.cache_misses = 0;
  sample.time = part.end;
  sample.period = part.end - part.start;
  return sample;
}

inline CpuWait part_of(CpuWait wait, TimeRange part) {
  if (part.start > wait.start) wait.switches = 0;
  wait.start = part.start;
  wait.duration = part.end - part.start;
  return wait;
}

}  // namespace skein::timeline
