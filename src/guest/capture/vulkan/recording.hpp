// The operations in one recording of a command buffer, and the timestamps put around them.
#pragma once

#include <atomic>
#include <forward_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "capture/vulkan/blocks.hpp"
#include "capture/vulkan/findings.hpp"
#include "capture/vulkan/operation.hpp"

namespace skein::vulkan {

// What the recordings on one device are made from.
struct Stock {
  explicit Stock(const Driver& own_driver) : driver(own_driver) {}

  const Driver& driver;
  QueryBlocks queries{driver};
  ResultBlocks results{driver};
  // Queries cannot be reset inside a pass, so this many are made ready for its labels before it
  // begins. It grows when a pass runs out.
  std::atomic<uint32_t> label_room = 0;
};

// A command buffer resets its own queries, so it is valid however it is submitted, even where the
// layer can add nothing to the batch. Once the program ends it, its Recording is constant, and is
// shared with the submissions that run it: the queries stay theirs when it is recorded again.
class Recording {
 public:
  static constexpr uint32_t no_query = UINT32_MAX;

  struct Use {
    std::optional<Untimed> obstacle;  // if so, operations are listed but no command is added
    bool is_simultaneous;
    bool continues_pass;
    bool host_resets;  // see QueueFamily
  };

  struct Step {
    enum class Type : uint8_t { operation, secondary, label_begin, label_end };

    Operation operation;        // of a label, only the name
    uint32_t start = no_query;  // queries are numbered through this recording's blocks
    uint32_t end = no_query;
    Type type = Type::operation;  // `secondary`: the next of secondaries() runs here
    bool is_in_pass = false;
  };

  struct Secondary {
    std::shared_ptr<const Recording> recording;
    // Where this run's timestamps are put, if the secondary runs again later.
    std::vector<ResultBlocks::Lease> stash;
  };

  Recording(Stock& stock, VkCommandBuffer commands, const Use& use);

  // These surround a command or a whole render pass. Its own timestamps lie outside a pass, where
  // a reset is allowed and multiview does not take a query for each view.
  void begin(const Operation& operation);
  void end();
  void next_subpass(bool is_inline) { is_inline_ = is_inline; }
  [[nodiscard]] bool is_in_pass() const { return open_ || use_.continues_pass; }
  void count_engine_work() { ++engine_work_count_; }

  void begin_label(const char* name);
  void end_label();

  // Whether stash() must be recorded before `secondary` is, lest it overwrite an earlier run.
  [[nodiscard]] bool needs_stash(const Recording& secondary) const;
  void stash(const Recording& secondary);
  void execute(std::shared_ptr<const Recording> secondary);

  // These put the timestamps in the first block_count() of `results`: by recording a copy into
  // `commands`, or at once.
  void save(VkCommandBuffer commands, std::span<const ResultBlocks::Lease> results) const;
  void read(std::span<const ResultBlocks::Lease> results) const;

  [[nodiscard]] const std::vector<Step>& steps() const { return steps_; }
  [[nodiscard]] std::span<const Secondary> secondaries() const { return secondaries_; }
  [[nodiscard]] size_t block_count() const {
    return (query_count_ + queries_per_block - 1) / queries_per_block;
  }
  [[nodiscard]] uint32_t query_count() const { return query_count_; }
  [[nodiscard]] std::optional<Untimed> obstacle() const { return use_.obstacle; }
  // Whether it, or a secondary in it, may run again before an earlier run has finished.
  [[nodiscard]] bool repeatable() const { return repeatable_; }
  // Whether its first operation continues a suspended pass.
  [[nodiscard]] bool resumes() const { return resumes_.value_or(false); }
  // With those of its secondaries. A pass in parts counts where it starts.
  [[nodiscard]] uint64_t operation_count() const { return operation_count_; }
  // Commands for video coding and the like, which are neither steps nor operations.
  [[nodiscard]] uint64_t engine_work_count() const { return engine_work_count_; }

 private:
  [[nodiscard]] size_t ready_queries() const {
    return blocks_.size() * queries_per_block - query_count_;
  }
  [[nodiscard]] uint32_t queries_in(size_t block) const;
  void add_block();
  // Writes a timestamp and returns its query.
  uint32_t stamp();
  void add_label(Step::Type type, const char* name);

  Stock& stock_;
  VkCommandBuffer commands_;
  Use use_;
  bool repeatable_;
  std::optional<bool> resumes_;

  std::optional<size_t> open_;  // the step that awaits its end
  bool is_inline_ = false;
  bool has_run_out_ = false;

  std::vector<Step> steps_;
  std::forward_list<std::string> label_names_;
  std::vector<Secondary> secondaries_;
  std::vector<QueryBlocks::Lease> blocks_;
  uint32_t query_count_ = 0;
  uint64_t operation_count_ = 0;
  uint64_t engine_work_count_ = 0;
};

}  // namespace skein::vulkan
