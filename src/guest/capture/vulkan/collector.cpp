#include "capture/vulkan/collector.hpp"

#include "capture/clock/host_clock.hpp"
#include "capture/common/sudden_exit.hpp"

namespace skein::vulkan {
namespace {

using namespace std::chrono_literals;

// The longest single wait for a fence, and so the longest that the thread takes to stop.
constexpr uint64_t longest_wait_ns = 50'000'000;

}  // namespace

// Without calibration, the moment at which a fence is seen is all that places the work, so it is
// waited for. Otherwise a look now and then will do, and wakes the thread far less often.
Collector::Collector(const Driver& driver, const source::Queue& queue, CalibratedClock& clock)
    : driver_(driver),
      clock_(clock),
      reporter_(queue, clock),
      ticker_("skein-vulkan", clock.read_clock != nullptr ? 10ms : 2ms,
              [this] { return collect(clock_.read_clock != nullptr ? 0 : longest_wait_ns); }) {}

Collector::List Collector::take_spare() {
  const std::scoped_lock lock(mutex_);
  List taken;
  if (!spare_.empty()) taken.splice(taken.end(), spare_, spare_.begin());
  return taken;
}

void Collector::watch(List& submission) {
  {
    const std::scoped_lock lock(mutex_);
    submission.front().labels_before.swap(labels_);
    arrived_.splice(arrived_.end(), submission);
  }
  ticker_.wake();
}

void Collector::give_back(List& submission) {
  for (Submission& each : submission) each.clear();
  const std::scoped_lock lock(mutex_);
  spare_.splice(spare_.begin(), submission);
}

void Collector::abandon(List& submission, Untimed why) {
  UntimedTally untimed;
  for (const Submission& each : submission) untimed.add(why, each.operation_count());
  untimed.report();
  const std::scoped_lock lock(mutex_);
  abandoned_.splice(abandoned_.end(), submission);
}

void Collector::add(QueueLabel label) {
  {
    const std::scoped_lock lock(mutex_);
    labels_.push_back(std::move(label));
  }
  ticker_.wake();
}

void Collector::stop() {
  ticker_.stop();
  const int64_t deadline = clock::host_now_ns() + capture::exit_grace_ns();
  guarded([&] {
    // Our last fence comes after the program's, so it may not be set yet though the program has
    // waited for its work. A round waits only for the oldest fence, so that takes a second one.
    bool has_more = collect(longest_wait_ns);
    while (has_more) has_more = collect(longest_wait_ns) && clock::host_now_ns() < deadline;
    reporter_.abandon_labels();
  });
}

bool Collector::take_arrivals() {
  std::vector<QueueLabel> due;
  {
    const std::scoped_lock lock(mutex_);
    waiting_.splice(waiting_.end(), arrived_);
    if (waiting_.empty()) due.swap(labels_);
  }
  reporter_.report(due);
  return !waiting_.empty();
}

bool Collector::collect(uint64_t patience_ns) {
  if (!take_arrivals()) return false;
  const DeviceCalls& vk = driver_.vk;
  List finished;
  VkResult status =
      vk.WaitForFences(driver_.device, 1, &waiting_.front().fence(), VK_TRUE, patience_ns);
  while (status == VK_SUCCESS) {
    finished.splice(finished.end(), waiting_, waiting_.begin());
    if (waiting_.empty()) break;
    status = vk.GetFenceStatus(driver_.device, waiting_.front().fence());
  }
  const int64_t finished_ns = clock::host_now_ns();
  if (status == VK_ERROR_DEVICE_LOST) abandon(waiting_, Untimed::device_lost);

  clock_.calibrate();
  while (!finished.empty()) {
    List one;
    one.splice(one.end(), finished, finished.begin());
    guarded([&] {
      one.front().read_results();
      reporter_.report(one.front(), finished_ns);
    });
    if (vk.ResetFences(driver_.device, 1, &one.front().fence()) == VK_SUCCESS) give_back(one);
  }
  return take_arrivals();
}

}  // namespace skein::vulkan
