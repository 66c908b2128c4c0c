// One submit call: what it runs, the command buffers added to it, and where its timestamps land.
#pragma once

#include <skein/abi.h>

#include <memory>
#include <span>
#include <vector>

#include "capture/vulkan/recording.hpp"

namespace skein::vulkan {

// A call that begins a label on a queue, or ends one.
struct QueueLabel {
  std::optional<std::string> name;
  int64_t time_ns;
};

// Built by the submitting thread, read by the collector once fence() has signalled, then reused.
class Submission {
 public:
  static constexpr uint32_t not_saved = UINT32_MAX;

  // One run of a recording. Those of its secondaries follow it.
  struct Execution {
    std::shared_ptr<const Recording> recording;
    std::span<const ResultBlocks::Lease> stash;  // see Recording::Secondary
    uint32_t first_block = not_saved;
  };

  struct Launch {
    skein_id zone = 0;
    skein_id range = 0;
    int64_t time_ns = 0;  // before the driver was called
  };

  // The pool is used only inside a submit call, which the program serialises.
  Submission(Stock& stock, VkCommandPool pool, bool host_resets);

  // Building: opening() goes before the first recording, and each batch ends with a save.
  [[nodiscard]] VkCommandBuffer opening() const;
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

  // Fetches the timestamps that no command could copy.
  void read_results() const;
  // Null where there is no such timestamp.
  [[nodiscard]] const Result* result(const Execution& execution, uint32_t query) const;
  // All that are available, with the range's start first.
  void list_timestamps(std::vector<uint64_t>& timestamps) const;

  // Lets go of the recordings and results. The fence is the caller's to reset.
  void clear();

  Launch launch;
  std::vector<QueueLabel> labels_before;

 private:
  [[nodiscard]] bool would_overwrite(const Recording& next) const;
  void add_execution(std::shared_ptr<const Recording> recording,
                     std::span<const ResultBlocks::Lease> stash);
  void record_copies(VkCommandBuffer commands, bool closes) const;
  VkCommandBuffer record_save(bool closes);

  Stock& stock_;
  VkCommandPool pool_;
  bool host_resets_;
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
