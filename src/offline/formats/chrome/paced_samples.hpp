// The samples of one thread in a format that gives them no period. Each lasts until the next.
#pragma once

#include <functional>
#include <utility>

#include "model/samples.hpp"

namespace skein::chrome {

class PacedSamples {
 public:
  using Receiver = std::function<void(const CpuSample&)>;

  // The samples get its process, tid and name.
  PacedSamples(const CpuSample& thread, Receiver receive)
      : last_(thread), receive_(std::move(receive)) {}

  // V8's samples may come a little out of order. An idle one stands for no CPU time.
  void add(Nanos time, StackId stack, bool is_idle = false) {
    if (has_last_) {
      time = std::max(time, last_.time);
      period_ = time - last_.time;
      finish();
    }
    last_.time = time;
    last_.stack = stack;
    is_idle_ = is_idle;
    has_last_ = true;
  }

  // The last is taken to be as long as the one before.
  void finish() {
    last_.period = is_idle_ ? 0 : period_;
    if (std::exchange(has_last_, false)) receive_(last_);
  }

 private:
  CpuSample last_;
  Receiver receive_;
  Nanos period_ = 0;
  bool is_idle_ = false;
  bool has_last_ = false;
};

}  // namespace skein::chrome
