// The thread that waits for one queue's submissions, reports them and hands them back for reuse.
#pragma once

#include <condition_variable>
#include <list>
#include <mutex>
#include <thread>

#include "capture/vulkan/reporter.hpp"
#include "capture/vulkan/submission.hpp"

namespace skein::vulkan {

// It only ever waits for the layer's own fences, and holds no lock while it does. It never submits:
// queues belong to the program. Each queue has one, since a wait for any of several fences spins
// on some drivers.
class Collector {
 public:
  // Submissions move between lists by splicing, which cannot fail once the driver has the work.
  using List = std::list<Submission>;

  Collector(const Driver& driver, const source::Queue& queue, Alignment& alignment);
  Collector(const Collector&) = delete;
  Collector& operator=(const Collector&) = delete;
  ~Collector() { stop(); }

  // A list of one cleared submission, or an empty one if none is spare.
  List take_spare();
  // These empty the list. The submission's fence is on its way; it was never submitted; it was
  // submitted, but nothing will tell when it has finished.
  void watch(List& submission);
  void give_back(List& submission);
  void abandon(List& submission, Untimed why);

  // Ends the thread and reports what has finished, or does so shortly. May be repeated.
  void stop();

 private:
  void run();
  void collect();

  const Driver& driver_;
  Alignment& alignment_;
  Reporter reporter_;
  List waiting_;  // the thread's own, oldest first

  std::mutex mutex_;
  std::condition_variable wake_;
  List arrived_;
  List spare_;
  List abandoned_;  // the device may still be using them
  bool idle_ = false;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace skein::vulkan
