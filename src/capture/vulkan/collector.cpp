#include "capture/vulkan/collector.hpp"

#include <pthread.h>

#include <chrono>
#include <csignal>

#include "capture/clock/host_clock.hpp"

namespace skein::vulkan {
namespace {

// Between rounds, so that a program that submits often does not wake the thread each time.
constexpr std::chrono::milliseconds rest{2};
// The longest single wait for a fence, and so the longest that the thread takes to stop.
constexpr uint64_t patience_ns = 50'000'000;
// Our fence signals just after the program's. Work that takes longer than this stays unfinished.
constexpr int64_t grace_ns = 250'000'000;

// A thread inherits its creator's mask, and the program's signals must not land on ours.
class SignalsBlocked {
 public:
  SignalsBlocked() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous_);
  }
  SignalsBlocked(const SignalsBlocked&) = delete;
  SignalsBlocked& operator=(const SignalsBlocked&) = delete;
  ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }

 private:
  sigset_t previous_{};
};

}  // namespace

Collector::Collector(const Driver& driver, const source::Queue& queue, Alignment& alignment)
    : driver_(driver), alignment_(alignment), reporter_(queue, alignment) {
  const SignalsBlocked blocked;
  thread_ = std::thread(&Collector::run, this);
  pthread_setname_np(thread_.native_handle(), "skein-vulkan");
}

Collector::List Collector::take_spare() {
  const std::scoped_lock lock(mutex_);
  List taken;
  if (!spare_.empty()) taken.splice(taken.end(), spare_, spare_.begin());
  return taken;
}

void Collector::watch(List& submission) {
  std::unique_lock lock(mutex_);
  arrived_.splice(arrived_.end(), submission);
  const bool asleep = idle_;
  lock.unlock();
  if (asleep) wake_.notify_one();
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

void Collector::stop() {
  std::unique_lock lock(mutex_);
  stopping_ = true;
  lock.unlock();
  wake_.notify_one();
  if (thread_.joinable()) thread_.join();

  lock.lock();
  waiting_.splice(waiting_.end(), arrived_);
  lock.unlock();
  const int64_t deadline = clock::host_now_ns() + grace_ns;
  while (!waiting_.empty() && clock::host_now_ns() < deadline) collect();
}

void Collector::run() {
  std::unique_lock lock(mutex_);
  while (true) {
    idle_ = waiting_.empty();
    wake_.wait(lock, [&] { return stopping_ || !waiting_.empty() || !arrived_.empty(); });
    idle_ = false;
    if (stopping_) return;
    waiting_.splice(waiting_.end(), arrived_);
    lock.unlock();
    collect();
    lock.lock();
    wake_.wait_for(lock, rest, [&] { return stopping_; });
  }
}

// Waits a while for the oldest submission, then reports all that have finished.
void Collector::collect() {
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

  // Calibrating after the work puts its timestamps between two calibrations, however long the idle
  // time before it was.
  alignment_.calibrate();
  while (!finished.empty()) {
    List one;
    one.splice(one.end(), finished, finished.begin());
    guarded([&] { reporter_.report(one.front(), finished_ns); });
    if (vk.ResetFences(driver_.device, 1, &one.front().fence()) == VK_SUCCESS) give_back(one);
  }
}

}  // namespace skein::vulkan
