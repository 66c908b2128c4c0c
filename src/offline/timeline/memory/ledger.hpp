// Matches frees with allocations, in memory that does not grow with the blocks that are live.
#pragma once

#include <map>

#include "model/row_codec.hpp"
#include "model/stream.hpp"
#include "timeline/memory/enclosing_zones.hpp"
#include "timeline/memory/levels.hpp"

namespace skein::timeline {

// It sees the calls before any cut, since a block may be allocated outside one and live in it.
class Ledger {
 public:
  // With `is_stretch`, the user has asked what that window allocated and did not free.
  Ledger(const Catalog& catalog, Findings& findings, Window window, bool is_stretch,
         const std::optional<std::string>& within, EnclosingZones::ByZone late_zones)
      : catalog_(catalog),
        findings_(findings),
        window_(window),
        is_stretch_(is_stretch),
        needs_zone_(within.has_value()),
        zones_(within, std::move(late_zones)) {}

  // `feed` describes the parcel's feed. What lay before its start has been cut from it.
  void take_from(const Parcel& parcel, const TraceInfo& feed);
  // After all feeds. `done` runs from 0 to 1.
  void deliver(Sink::Wishes wishes,
               const std::function<void(Parcel& parcel, double done)>& pass_on);

 private:
  struct Account {
    Key process;
    std::string pool;
    // If the calls tell the pool's level, which PyTorch's do: the earliest of them, and the bytes
    // that were live before it and have not turned up as blocks.
    Key first_thread = 0;
    Nanos first_time = time_limit;
    Nanos trace_start = 0;
    uint64_t older_bytes = 0;
  };

  // A record of the sorts: a call, and later the block that it began.
  struct Entry {
    uint32_t account = 0;
    uint64_t order = 0;
    AllocationKind kind = AllocationKind::allocate;
    bool may_be_unmatched = false;
    bool is_temporary = false;
    bool is_new = false;
    bool is_late = false;
    bool is_within = false;
    bool is_older = false;  // than the trace, so no call began it
    uint32_t label = 0;
    Key thread = 0;
    uint64_t bytes = 0;
    uint64_t weight = 0;
    StackId stack{};
    EventId zone_id = 0;
    uint64_t address = 0;
    Nanos time = 0;
    Nanos freed = 0;
    uint64_t freed_order = 0;  // 0 if it never was

    static auto fields(auto& e) {
      return std::tie(e.account, e.order, e.kind, e.may_be_unmatched, e.is_temporary, e.is_new,
                      e.is_late, e.is_within, e.is_older, e.label, e.thread, e.bytes, e.weight,
                      e.stack, e.zone_id, e.address, e.time, e.freed, e.freed_order);
    }
  };

  struct Caller {
    std::string_view pool;
    uint32_t account = 0;
    std::optional<std::pair<uint32_t, uint64_t>> last_block;  // account and address
  };

  Caller& caller_of(const Allocation& call);
  void add(const Allocation& call, const TraceInfo& feed);
  void note_blindness(const Gap& gap);
  static void note_level(const Allocation& call, Account& account, const TraceInfo& feed);
  void settle_older(uint32_t account, uint64_t bytes, const Entry* free);
  [[nodiscard]] bool would_show_free(const Entry& block) const;
  void match_calls(const std::function<void(double)>& progress);
  // `block` is the latest at the call's address.
  void match(const Entry& call, std::optional<Entry>& block);
  void settle(Entry block);
  void complain(std::string_view kind, std::string_view what, const Entry& call,
                const Entry* block);
  [[nodiscard]] MemoryBlock block_of(const Entry& entry, Levels::Moment peak) const;

  const Catalog& catalog_;
  Findings& findings_;
  Window window_;
  bool is_stretch_;
  bool needs_zone_;
  EnclosingZones zones_;
  std::deque<Account> accounts_;
  std::map<std::pair<Key, std::string_view>, uint32_t> account_numbers_;
  std::unordered_map<Key, Caller> callers_;  // by thread
  bool is_incomplete_ = false;
  std::unordered_map<Key, Nanos> blind_until_;  // by process: the end of the last gap in its life
  bool has_counters_ = false;                   // of live bytes, from an earlier export
  bool keeps_blocks_ = false;

  RowWriter row_;
  SpillSort calls_;  // by address and time
  SpillSort blocks_{size_t{1} << 20};
  Levels levels_;
};

}  // namespace skein::timeline
