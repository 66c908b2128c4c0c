// One process's view of the live buffers of one session.
#pragma once

#include <skein/abi.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <optional>

#include "live/layout.hpp"

namespace skein::recorder {

// Counted, because a thread may be in the middle of a record when another closes the session.
class Session {
 public:
  // What site_number() gives, if not a number from the site table.
  static constexpr uint32_t site_not_in_table = 0;
  static constexpr uint32_t site_filtered_out = UINT32_MAX;

  // `address` is as in live::session_variable. Null if the session is over or out of reach.
  static Session* open(const char* address, bool is_own);

  void retain() { references_.fetch_add(1, std::memory_order_relaxed); }
  void release();

  // Whether skein_start() opened it.
  [[nodiscard]] bool is_own() const { return is_own_; }
  [[nodiscard]] live::Buffers& buffers() const { return *buffers_; }
  [[nodiscard]] live::Header& header() const { return buffers_->header; }
  [[nodiscard]] uint64_t ticks() const { return live::read_ticks(tick_source_); }

  // The upper half of skein_site::state for a site in this session's table, whose lower half is
  // the tag of its begins. For another site that it has seen, they are one more, and its number.
  [[nodiscard]] uint32_t site_stamp() const { return site_stamp_; }
  uint32_t site_number(skein_site& site) const;

  // A producer's number, for a thread or for a further 2^32 of its events.
  uint32_t new_producer() const;
  // Whether the id comes from an earlier session of this process.
  [[nodiscard]] bool predates(skein_id id) const;

  struct Taken {
    std::optional<uint32_t> index;
    uint64_t waited_ticks;
  };
  // Waits for a free chunk, but only for a collector that is at work.
  Taken take_chunk();

  // A forked child inherits the mapping without its page tables.
  void forget_prefaulted();

 private:
  Session(live::Buffers* buffers, uint32_t mapped_chunks, bool is_own);

  [[nodiscard]] bool worth_waiting() const;
  void prefault(uint32_t chunk);

  live::Buffers* buffers_;
  uint32_t mapped_chunks_;
  bool is_own_;
  live::TickSource tick_source_;
  uint32_t site_stamp_;
  uint32_t first_producer_;
  std::atomic<uint32_t> references_ = 1;
  std::array<std::atomic<bool>, live::max_chunks> prefaulted_{};
};

live::SiteText text_of(const skein_site& site);

}  // namespace skein::recorder
