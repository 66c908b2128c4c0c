// Turns the submissions of one queue into events.
#pragma once

#include <vector>

#include "capture/vulkan/alignment.hpp"
#include "capture/vulkan/submission.hpp"
#include "recorder/source.hpp"

namespace skein::vulkan {

// Puts a submission in the trace as unfinished, and returns the id of its range.
skein_id report_submitted(const source::Queue& queue, skein_id launch);

// For one thread at a time, and submissions in the order in which they were made.
class Reporter {
 public:
  Reporter(const source::Queue& queue, Alignment& alignment)
      : queue_(queue), alignment_(alignment) {}

  // The submission had finished by `finished_ns`.
  void report(const Submission& submission, int64_t finished_ns);

 private:
  const source::Queue& queue_;
  Alignment& alignment_;
  clock::Mapping mapping_;
  std::vector<uint64_t> timestamps_;
};

}  // namespace skein::vulkan
