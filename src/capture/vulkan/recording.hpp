// The operations in one recording of a command buffer, and the timestamps put around them.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "capture/vulkan/blocks.hpp"
#include "capture/vulkan/findings.hpp"
#include "capture/vulkan/operation.hpp"

namespace skein::vulkan {

// A command buffer resets its own queries, so it is valid however it is submitted, even where the
// layer can add nothing to the batch. Once the program ends it, its Recording is constant, and is
// shared with the submissions that run it: the queries stay theirs when it is recorded again.
class Recording {
 public:
  static constexpr uint32_t no_query = UINT32_MAX;

  struct Step {
    Operation operation;
    uint32_t start = no_query;  // queries are numbered through this recording's blocks
    uint32_t end = no_query;
    bool executes = false;  // not an operation: the next of secondaries() runs here
  };

  // With an `obstacle`, operations are listed but no command is added.
  Recording(const Driver& driver, QueryBlocks& queries, VkCommandBuffer commands,
            std::optional<Untimed> obstacle, bool simultaneous_use);

  // These surround a command or a whole render pass: timestamps are never written inside a pass,
  // where a reset is forbidden and multiview would take a query for each view.
  void begin(const Operation& operation);
  void end();
  void execute(std::shared_ptr<const Recording> secondary);

  // Records into `commands` a copy of the timestamps, to the first block_count() of `results`.
  void save(VkCommandBuffer commands, std::span<const ResultBlocks::Lease> results) const;

  [[nodiscard]] const std::vector<Step>& steps() const { return steps_; }
  [[nodiscard]] std::span<const std::shared_ptr<const Recording>> secondaries() const {
    return secondaries_;
  }
  [[nodiscard]] size_t block_count() const { return blocks_.size(); }
  [[nodiscard]] uint32_t query_count() const { return query_count_; }
  [[nodiscard]] std::optional<Untimed> obstacle() const { return obstacle_; }
  // Whether it, or a secondary in it, may run again before an earlier run has finished.
  [[nodiscard]] bool repeatable() const { return repeatable_; }
  // Whether its first operation continues a suspended pass.
  [[nodiscard]] bool resumes() const;
  // With those of its secondaries. A pass in parts counts where it starts.
  [[nodiscard]] uint64_t operation_count() const { return operation_count_; }

 private:
  // Writes a timestamp and returns its query.
  uint32_t stamp();

  const Driver& driver_;
  QueryBlocks& queries_;
  VkCommandBuffer commands_;
  std::optional<Untimed> obstacle_;
  bool repeatable_;
  bool open_ = false;  // the last step awaits its end
  std::vector<Step> steps_;
  std::vector<std::shared_ptr<const Recording>> secondaries_;
  std::vector<QueryBlocks::Lease> blocks_;
  uint32_t query_count_ = 0;
  uint64_t operation_count_ = 0;
};

}  // namespace skein::vulkan
