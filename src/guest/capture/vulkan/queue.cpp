#include "capture/vulkan/queue.hpp"

#include <atomic>

#include "capture/clock/host_clock.hpp"
#include "capture/vulkan/batches.hpp"

namespace skein::vulkan {
namespace {

// Bounds memory should the collector fall behind. No driver is kept this far ahead on purpose.
constexpr size_t max_in_flight = 65'536;

}  // namespace

uint64_t new_queue_number() {
  static std::atomic<uint64_t> count = 0;
  return ++count;
}

Queue::Queue(const Shared& shared, VkQueue handle, uint32_t family, uint32_t index)
    : shared_(shared),
      handle_(handle),
      family_(family),
      name_(std::string(shared.physical.family(family).role) + " queue " + std::to_string(family) +
            "." + std::to_string(index)),
      source_{shared.physical.source(), name_.c_str(), new_queue_number()} {}

template <class Batch>
VkResult Queue::submit(SubmitCall<Batch> next, std::span<const Batch> original, VkFence fence,
                       skein_id zone) {
  const std::scoped_lock turn(submit_mutex_);
  const auto count = static_cast<uint32_t>(original.size());
  std::optional<Batches<Batch>> batches;
  const auto obstacle = shared_.physical.family(family_).obstacle;
  if (!guarded([&] { batches.emplace(original, shared_.command_buffers, obstacle); })) {
    return next(handle_, count, original.data(), fence);
  }

  UntimedTally untimed = batches->untimed();
  Collector::List submission;
  const Batch* instrumented = nullptr;
  if (batches->has_steps()) {
    guarded([&] {
      submission = take_submission();
      instrumented = batches->instrument(submission.front());
    });
    if (instrumented == nullptr) untimed.add(Untimed::no_resources, batches->timed());
  }

  VkResult result = VK_SUCCESS;
  if (instrumented == nullptr) {
    result = next(handle_, count, original.data(), fence);
  } else {
    const bool use_our_fence = fence == VK_NULL_HANDLE;
    submission.front().launch = {.zone = zone, .time_ns = clock::host_now_ns()};
    result = next(handle_, count, instrumented, use_our_fence ? submission.front().fence() : fence);
    if (result == VK_SUCCESS) follow(submission, use_our_fence);
    if (result == VK_ERROR_DEVICE_LOST) collector_->abandon(submission, Untimed::device_lost);
  }
  // After any other failure, Vulkan promises that nothing was submitted.
  if (!submission.empty()) collector_->give_back(submission);
  if (result == VK_SUCCESS) untimed.report();
  return result;
}

template VkResult Queue::submit(SubmitCall<VkSubmitInfo>, std::span<const VkSubmitInfo>, VkFence,
                                skein_id);
template VkResult Queue::submit(SubmitCall<VkSubmitInfo2>, std::span<const VkSubmitInfo2>, VkFence,
                                skein_id);

void Queue::stop_collecting() {
  const std::scoped_lock lock(mutex_);
  if (collector_) collector_->stop();
}

void Queue::add_label(const char* name) {
  if (shared_.physical.family(family_).obstacle) return;
  const std::scoped_lock lock(mutex_);
  collector().add(
      {name != nullptr ? std::optional<std::string>(name) : std::nullopt, clock::host_now_ns()});
}

Collector& Queue::collector() {
  if (!collector_) collector_.emplace(shared_.stock.driver, source_, shared_.clock);
  return *collector_;
}

Collector::List Queue::take_submission() {
  const std::scoped_lock lock(mutex_);
  if (!command_pool_) command_pool_.emplace(shared_.stock.driver, resettable_pool(family_));
  Collector::List submission = collector().take_spare();
  if (submission.empty()) {
    if (submission_count_ == max_in_flight) throw std::length_error("too much work in flight");
    submission.emplace_back(shared_.stock, command_pool_->get(),
                            shared_.physical.family(family_).host_resets);
    ++submission_count_;
  }
  return submission;
}

// The program's fence is no use to us, since it may be reset or destroyed at any time. An empty
// submit adds ours behind it, while the queue is still this thread's to use.
void Queue::follow(Collector::List& submission, bool has_our_fence) {
  Submission& made = submission.front();
  made.launch.range = report_submitted(source_, made.launch.zone);
  const VkResult result =
      has_our_fence ? VK_SUCCESS
                    : shared_.stock.driver.vk.QueueSubmit(handle_, 0, nullptr, made.fence());
  if (result == VK_SUCCESS) {
    collector_->watch(submission);
  } else {
    collector_->abandon(
        submission, result == VK_ERROR_DEVICE_LOST ? Untimed::device_lost : Untimed::no_resources);
  }
}

}  // namespace skein::vulkan
