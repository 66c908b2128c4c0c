// The queries of one queue's zones, through their round: reset, written, read.
//
// Nobody tells it when a command buffer is submitted or has finished. A *harvest* is a few commands
// that copy out what is available, reset what has been read, and then set an event. Looking at the
// event never blocks, and only once it is set are results believed and queries used again.
#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "capture/vulkan/zones/context.hpp"

namespace skein::vulkan::zones {

// Thread-safe.
class Ledger {
 public:
  struct Zone {
    std::string name;
    int64_t recorded_ns;
    uint32_t query;  // in its page; its end is `views` further
    uint32_t views;
    uint64_t start_ticks = 0;
    uint64_t end_ticks = 0;
  };
  struct QuerySlot {
    QueryBlocks::Block block;
    uint32_t query;
  };

  explicit Ledger(Context& context) : context_(context) {}

  // None if no query is ready.
  std::optional<QuerySlot> add(std::string name, uint32_t views);

  // Records a harvest and returns its number, unless it would do nothing.
  std::optional<uint64_t> harvest(VkCommandBuffer commands);
  // It has been submitted, so whatever is submitted from now on follows its resets.
  void trust(uint64_t harvest);
  // Takes in the harvests that have run. Returns whether more are to be expected.
  bool settle();

  // The same without the queue. Reading may block, on some drivers.
  void read_on_host();
  void reset_on_host();

  std::vector<Zone> take_finished();
  [[nodiscard]] size_t unread_zones() const;
  [[nodiscard]] bool has_ready_queries() const;

 private:
  struct Page {
    QueryBlocks::Lease block;
    uint32_t used = 0;
    uint64_t round = 0;  // results of an earlier one are stale
    std::vector<Zone> unread;
  };
  using Pages = std::list<Page>;

  struct Copy {
    Page* page;
    uint64_t round;
    uint32_t count;
    ResultBlocks::Lease results;
  };
  struct Harvest {
    explicit Harvest(const Driver& driver)
        : event(driver, VkEventCreateInfo{VK_STRUCTURE_TYPE_EVENT_CREATE_INFO}) {}

    OwnedEvent event;
    uint64_t number = 0;
    int64_t recorded_ns = 0;
    std::vector<Copy> copies;
    Pages resets;
  };

  void grow_if_short();
  void take_results(Page& page, std::span<const Result> results);
  void retire_pages();

  Context& context_;
  mutable std::mutex mutex_;
  Pages ready_;
  Pages written_;  // the last is being filled
  Pages spent_;    // new pages too: each needs a reset
  Pages stuck_;    // with zones that never ran, and still might
  size_t page_count_ = 0;
  bool has_run_out_ = false;
  uint64_t harvest_count_ = 0;
  std::list<Harvest> pending_;
  std::list<Harvest> spare_;
  std::vector<Zone> finished_;
};

}  // namespace skein::vulkan::zones
