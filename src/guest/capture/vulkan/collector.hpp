// Waits for one queue's submissions on a thread of its own, reports them and hands them back for
// reuse.
#pragma once

#include <list>
#include <mutex>

#include "capture/common/ticker.hpp"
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

  Collector(const Driver& driver, const source::Queue& queue, CalibratedClock& clock);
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

  // It takes effect after the submissions so far.
  void add(QueueLabel label);

  // Ends the thread and reports what has finished, or does so shortly. May be repeated.
  void stop();

 private:
  // These return whether any submission is left. The first waits up to so long for the oldest.
  bool collect(uint64_t patience_ns);
  bool take_arrivals();

  const Driver& driver_;
  CalibratedClock& clock_;
  Reporter reporter_;
  List waiting_;  // the thread's own, oldest first

  std::mutex mutex_;
  List arrived_;
  std::vector<QueueLabel> labels_;  // since the last arrival
  List spare_;
  List abandoned_;  // the device may still be using them
  capture::Ticker ticker_;
};

}  // namespace skein::vulkan
