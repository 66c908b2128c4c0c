// A model with dynamic batching: a thread gathers requests and computes them together.
#pragma once

#include <skein/request.hpp>

#include <chrono>
#include <condition_variable>
#include <deque>
#include <future>
#include <mutex>
#include <thread>

#include "layer.hpp"

namespace example {

// The clock of times that are given to Skein.
inline int64_t now_ns() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

class Batcher {
 public:
  Batcher(const char* model, const char* kernel_name);
  Batcher(const Batcher&) = delete;
  Batcher& operator=(const Batcher&) = delete;
  ~Batcher();

  [[nodiscard]] const char* model() const { return model_; }
  // Waits for the result. Any threads may call it.
  Rows infer(const skein::RequestTrace& trace, Rows input);

 private:
  struct Job {
    skein::RequestTrace trace;
    Rows rows;
    std::promise<Rows> result;
  };

  std::vector<Job> gather();
  void compute(std::vector<Job>& jobs);

  const char* model_;
  Layer layer_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Job> queue_;
  size_t queued_floats_ = 0;
  bool is_closing_ = false;
  std::thread thread_;
};

}  // namespace example
