// A second thread that does one job at a time for its owner.
#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace skein {

// Its destructor waits for the job, so declare it after all that the job uses.
class Worker {
 public:
  Worker() = default;
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  // Waits for the job before. The thread is made on the first call.
  void start(std::function<void()> job);
  // Throws what the job threw.
  void wait();
  // Does one job there and one here. Both have ended when it returns or throws.
  void share(std::function<void()> job, const std::function<void()>& own_job);

 private:
  void work();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::function<void()> job_;  // empty while it is idle
  std::exception_ptr failure_;
  bool is_closing_ = false;
  std::thread thread_;
};

}  // namespace skein
