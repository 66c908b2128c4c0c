// Turns the submissions of one queue into events.
#pragma once

#include <vector>

#include "capture/vulkan/calibrated_clock.hpp"
#include "capture/vulkan/labels.hpp"
#include "capture/vulkan/submission.hpp"
#include "recorder/source.hpp"

namespace skein::vulkan {

// Puts a submission in the trace as unfinished, and returns the id of its range.
skein_id report_submitted(const source::Queue& queue, skein_id launch);

// For one thread at a time, and submissions in the order in which they were made.
class Reporter {
 public:
  Reporter(const source::Queue& queue, capture::Alignment& alignment)
      : queue_(queue), alignment_(alignment), command_labels_(queue), queue_labels_(queue) {}

  // The submission had finished by `finished_ns`.
  void report(const Submission& submission, int64_t finished_ns);
  void report(std::span<const QueueLabel> labels);
  void abandon_labels();

 private:
  class Walk;

  const source::Queue& queue_;
  capture::Alignment& alignment_;
  clock::Mapping mapping_;
  std::vector<uint64_t> timestamps_;
  // Vulkan keeps the two kinds on stacks of their own.
  Labels command_labels_;
  Labels queue_labels_;
};

}  // namespace skein::vulkan
