// The strip above the timeline: how much happens in each of up to a thousand stretches.
#pragma once

#include <vector>

#include "model/entities.hpp"
#include "render/json.hpp"

namespace skein::view {

class Overview {
 public:
  // Makes it one of a trace that lasts so long, if that is longer. It has no bins before that.
  void lengthen(Nanos duration);

  void count(Nanos time) { ++events_[bin_of(time)]; }
  // These come in order of start.
  void add_gpu_work(Nanos start, Nanos end);

  void write(render::Json& json) const;

 private:
  [[nodiscard]] size_t bin_of(Nanos time) const {
    return std::min(static_cast<size_t>(std::max<Nanos>(time, 0) >> shift_), events_.size() - 1);
  }

  int shift_ = 0;
  std::vector<uint64_t> events_;
  std::vector<Nanos> gpu_;  // the time in which any device is busy
  Nanos gpu_reached_ = 0;
};

}  // namespace skein::view
