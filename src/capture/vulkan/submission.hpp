// One submit call: what it runs, the command buffers added to it, and where its timestamps land.
#pragma once

#include <skein/abi.h>

#include <memory>
#include <span>
#include <vector>

#include "capture/vulkan/recording.hpp"

namespace skein::vulkan {

// What the submissions on one queue are made from.
struct Supplies {
  const Driver& driver;
  QueryBlocks& queries;
  ResultBlocks& results;
  VkCommandPool commands;  // for use only inside a submit call, which the program serialises
};

// Built by the submitting thread, read by the collector once fence() has signalled, then reused.
class Submission {
 public:
  static constexpr uint32_t not_saved = UINT32_MAX;

  // One run of a recording. Those of its secondaries follow it.
  struct Execution {
    std::shared_ptr<const Recording> recording;
    uint32_t first_block = not_saved;
  };

  struct Launch {
    skein_id zone = 0;
    skein_id range = 0;
    int64_t time_ns = 0;  // before the driver was called
  };

  explicit Submission(const Supplies& supplies);

  // Building: opening() goes before the first recording, and each batch ends with a save.
  [[nodiscard]] VkCommandBuffer opening() const { return opening_; }
  // Whether a save should come first, lest `next` overwrite the timestamps of an earlier run.
  [[nodiscard]] bool needs_save_before(const Recording& next) const;
  void add(std::shared_ptr<const Recording> recording);
  // A command buffer that copies out the timestamps of what was added since the last one.
  VkCommandBuffer save();
  // The last save, which also ends the submission's range.
  VkCommandBuffer closing();

  [[nodiscard]] const VkFence& fence() const { return fence_.get(); }
  [[nodiscard]] std::span<const Execution> executions() const { return executions_; }
  [[nodiscard]] uint64_t operation_count() const { return operation_count_; }

  // Null where there is no such timestamp.
  [[nodiscard]] const Result* result(const Execution& execution, uint32_t query) const;
  // All that are available, with the range's start first.
  void list_timestamps(std::vector<uint64_t>& timestamps) const;

  // Lets go of the recordings and results. The fence is the caller's to reset.
  void clear();

  Launch launch;

 private:
  [[nodiscard]] bool would_overwrite(const Recording& next) const;
  void add_execution(std::shared_ptr<const Recording> recording);
  [[nodiscard]] VkCommandBuffer allocate() const;
  void begin(VkCommandBuffer commands) const;
  VkCommandBuffer record_save(bool closes);

  Supplies supplies_;
  OwnedFence fence_;
  QueryBlocks::Lease range_queries_;
  ResultBlocks::Lease range_results_;
  VkCommandBuffer opening_;  // recorded once
  std::vector<VkCommandBuffer> saves_;
  size_t saves_used_ = 0;

  std::vector<Execution> executions_;
  std::vector<size_t> unsaved_;  // indices into executions_
  std::vector<ResultBlocks::Lease> results_;
  uint64_t operation_count_ = 0;
};

}  // namespace skein::vulkan
