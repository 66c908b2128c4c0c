#include "timeline/memory/ledger.hpp"

#include <fmt/core.h>

#include "base/error.hpp"
#include "base/units.hpp"
#include "model/memory_words.hpp"
#include "model/timeless.hpp"
#include "model/values.hpp"
#include "model/vocabulary.hpp"

namespace skein::timeline {
namespace {

constexpr size_t max_accounts = 100'000;
constexpr uint64_t progress_interval = 1 << 16;

bool is_free(AllocationKind kind) {
  return kind == AllocationKind::free || kind == AllocationKind::reclaim;
}

}  // namespace

void Ledger::take_from(const Parcel& parcel, const TraceInfo& feed) {
  for (const Gap& gap : parcel.gaps) {
    if (gap.kind == GapKind::stalled) continue;
    is_incomplete_ = true;
    if (gap.kind != GapKind::gpu_dropped && gap.kind != GapKind::gpu_unwatched) note_blindness(gap);
  }
  for (const CounterSample& sample : parcel.counters)
    has_counters_ |= sample.name.starts_with(live_bytes_prefix);
  zones_.enter(parcel);
  for (const Allocation& call : parcel.allocations) {
    if (call.start < window_.to) add(call, feed);
  }
  is_incomplete_ |= feed.windowed && !parcel.allocations.empty();
}

Ledger::Caller& Ledger::caller_of(const Allocation& call) {
  const auto [place, is_new] = callers_.try_emplace(call.thread);
  Caller& caller = place->second;
  if (!is_new && caller.pool == call.pool) return caller;
  const Key process = catalog_.threads.at(call.thread).process;
  auto known = account_numbers_.find({process, call.pool});
  const std::string_view pool = accounts_.size() < max_accounts ? call.pool : "(other names)";
  if (known == account_numbers_.end()) known = account_numbers_.find({process, pool});
  if (known == account_numbers_.end()) {
    const Account& account = accounts_.emplace_back(Account{process, std::string(pool)});
    known = account_numbers_
                .emplace(std::pair(process, std::string_view(account.pool)), accounts_.size() - 1)
                .first;
  }
  caller.pool = known->first.second;
  caller.account = known->second;
  return caller;
}

void Ledger::add(const Allocation& call, const TraceInfo& feed) {
  Caller& caller = caller_of(call);
  Entry entry = {caller.account, calls_.size() + 1, call.kind, call.may_be_unmatched};
  const std::pair block(caller.account, call.address);
  if (!call.args.empty()) note_level(call, accounts_[caller.account], feed);
  entry.bytes = call.bytes;
  if (is_free(call.kind)) {
    entry.is_temporary = caller.last_block == block && !call.has_later_block;
  } else {
    caller.last_block = block;
    const auto zone = call.zone_id != 0 ? EnclosingZones::Found{call.zone_id} : zones_.find(call);
    std::tie(entry.zone_id, entry.label, entry.is_within) =
        std::tie(zone.id, zone.label, zone.is_within);
    entry.is_late = call.zone_id != 0;
    entry.is_older = find_arg(call.args, older_argument) != nullptr;
    entry.is_new = !entry.is_older && call.start >= std::max(window_.from, feed.start);
    entry.thread = call.thread;
    entry.weight = call.weight != 0 ? call.weight : call.bytes;
    entry.stack = call.stack;
  }
  row_.clear();
  row_.event(entry);
  calls_.add({static_cast<int64_t>(call.address), call.start}, row_.bytes());
}

void Ledger::note_blindness(const Gap& gap) {
  const auto note = [&](const Process& process) {
    if (process.ending != Ending::none && gap.start >= process.end) return;
    Nanos& until = blind_until_.try_emplace(process.key, gap.end()).first->second;
    until = std::max(until, gap.end());
  };
  if (gap.thread != 0) return note(catalog_.process_of(gap.thread));
  std::ranges::for_each(catalog_.processes, note);
}

void Ledger::note_level(const Allocation& call, Account& account, const TraceInfo& feed) {
  if (call.start >= account.first_time) return;
  const int64_t level = integer_of(call.args, level_argument).value_or(-1);
  if (level < 0) return;
  const auto after = static_cast<uint64_t>(level);
  account.older_bytes =
      is_free(call.kind) ? after + call.bytes : after - std::min(after, call.bytes);
  account.first_thread = call.thread;
  account.first_time = call.start;
  account.trace_start = feed.start;
}

void Ledger::settle_older(uint32_t account, uint64_t bytes, const Entry* free) {
  Account& own = accounts_[account];
  if (own.first_thread == 0 || bytes == 0) return;
  own.older_bytes -= std::min(own.older_bytes, bytes);
  Entry block = {.account = account,
                 .is_older = true,
                 .thread = own.first_thread,
                 .bytes = bytes,
                 .weight = bytes,
                 .time = own.trace_start - 1};
  if (free != nullptr)
    std::tie(block.address, block.freed, block.freed_order) =
        std::tie(free->address, free->time, free->order);
  settle(block);
}

// Not if the process ran on, as it does after a profiler's window or a snapshot, or if the free may
// lie in a gap.
bool Ledger::would_show_free(const Entry& block) const {
  const Account& account = accounts_[block.account];
  const Process& process = catalog_.processes.at(account.process);
  // Most other formats tell neither parent nor ending.
  const bool ran_on = process.ending == Ending::none && process.parent_pid != 0;
  const auto blind = blind_until_.find(account.process);
  const bool is_before_gap = blind != blind_until_.end() && block.time < blind->second;
  return is_stretch_ || (account.first_thread == 0 && !ran_on && !is_before_gap);
}

void Ledger::match_calls(const std::function<void(double)>& progress) {
  const auto total = static_cast<double>(calls_.size());
  uint64_t done = 0;
  Arena unused;
  int64_t address = 0;
  std::vector<std::optional<Entry>> latest(accounts_.size());
  std::vector<uint32_t> in_use;
  const auto leave_address = [&] {
    for (const uint32_t account : in_use) {
      const std::optional<Entry> block = std::exchange(latest[account], {});
      if (block && block->freed_order == 0) settle(*block);
    }
    in_use.clear();
  };
  std::exchange(calls_, SpillSort()).read([&](SortKey key, std::string_view record) {
    if (std::exchange(address, key.first) != key.first) leave_address();
    auto call = RowReader(record).event<Entry>(unused);
    call.address = key.first;
    call.time = key.second;
    if (!latest[call.account] && !is_free(call.kind)) in_use.push_back(call.account);
    match(call, latest[call.account]);
    if (++done % progress_interval == 0) progress(static_cast<double>(done) / total);
  });
  leave_address();
  for (uint32_t account = 0; account < accounts_.size(); ++account)
    settle_older(account, accounts_[account].older_bytes, nullptr);
}

void Ledger::match(const Entry& call, std::optional<Entry>& block) {
  const bool is_live = block && block->freed_order == 0;
  if (is_live) {
    block->freed = call.time;
    block->freed_order = call.order;
    block->is_temporary = call.is_temporary;
    settle(*block);
  }
  if (!is_free(call.kind)) {
    if (is_live) complain("missed_free", "given out again with no free between", call, &*block);
    block = call;
  } else if (!is_live && block) {
    complain("double_free", "freed twice", call, &*block);
  } else if (!is_live) {
    settle_older(call.account, call.bytes, &call);
    complain("unknown_free", "freed, but never allocated", call, nullptr);
  }
}

void Ledger::settle(Entry block) {
  const bool is_freed = block.freed_order != 0;
  if (block.is_late) {
    const EnclosingZones::Found zone = zones_.find_late(block.zone_id);
    std::tie(block.label, block.is_within) = std::tie(zone.label, zone.is_within);
  }
  if ((is_freed && block.freed < window_.from) || (needs_zone_ && !block.is_within)) return;
  levels_.change(block.account, {block.time, static_cast<int64_t>(block.order)},
                 static_cast<int64_t>(block.weight));
  if (is_freed) {
    levels_.change(block.account, {block.freed, static_cast<int64_t>(block.freed_order)},
                   static_cast<int64_t>(0 - block.weight));
  }
  if (!keeps_blocks_) return;
  row_.clear();
  row_.event(block);
  blocks_.add(0, row_.bytes());
}

void Ledger::complain(std::string_view kind, std::string_view what, const Entry& call,
                      const Entry* block) {
  if (is_incomplete_ || call.may_be_unmatched || call.address == 0 || call.time < window_.from)
    return;
  const auto earlier = std::ranges::find(findings_.all(), kind, &Finding::kind);
  if (earlier != findings_.all().end()) return findings_.derive(kind, 1, earlier->detail);
  std::string origin;
  if (block != nullptr && block->stack != StackId{})
    origin =
        ", which " + catalog_.code.allocating_frames_of(block->stack)[0]->function + " allocated";
  findings_.derive(
      kind, 1,
      fmt::format(
          "Blocks were {}; the figures go on without them. One is {:#x} of the pool {} at {}{}.",
          what, call.address, in_quotes(accounts_[call.account].pool),
          format_duration(call.time - catalog_.info.start), origin));
}

MemoryBlock Ledger::block_of(const Entry& entry, Levels::Moment peak) const {
  const bool is_freed = entry.freed_order != 0;
  const bool is_at_peak =
      !(peak < Levels::Moment{entry.time, static_cast<int64_t>(entry.order)}) &&
      (!is_freed || peak < Levels::Moment{entry.freed, static_cast<int64_t>(entry.freed_order)});
  return {entry.thread,
          accounts_[entry.account].pool,
          entry.address,
          entry.bytes,
          entry.weight,
          entry.time,
          is_freed ? std::optional(entry.freed) : std::nullopt,
          entry.stack,
          entry.zone_id,
          entry.is_older ? "(before the trace)" : zones_.text_of(entry.label),
          entry.is_new,
          entry.is_temporary,
          is_at_peak,
          entry.is_new && !is_freed && would_show_free(entry)};
}

void Ledger::deliver(Sink::Wishes wishes, const std::function<void(Parcel&, double)>& pass_on) {
  if (calls_.size() == 0) return;
  findings_.derive("memory_incomplete", is_incomplete_ ? 1 : 0,
                   "The trace has gaps or was cut, so the figures of memory lack the blocks that "
                   "were allocated outside it, and those that were freed there seem to be live.");
  Parcel parcel;
  const auto flush = [&](double done) {
    pass_on(parcel, done);
    parcel.clear();
  };
  keeps_blocks_ = wishes.blocks;
  const bool has_no_times = is_timeless(catalog_);
  match_calls([&](double done) { flush(done * 0.6); });

  const auto peaks = levels_.drain(window_, [&](uint32_t number, Nanos time, uint64_t bytes) {
    if (!wishes.live_bytes || has_counters_ || has_no_times) return;
    const Account& account = accounts_[number];
    const std::string name = std::string(live_bytes_prefix) + account.pool;
    parcel.counters.push_back(
        {0, parcel.keep(std::string_view(name)), time, bytes, account.process, true});
    if (parcel.is_full()) flush(0.7);
  });
  for (size_t i = 0; i < peaks.size() && wishes.blocks; ++i) {
    parcel.peaks.push_back({accounts_[i].process, accounts_[i].pool,
                            std::max(peaks[i].since.first, window_.from), peaks[i].bytes});
  }

  const auto total = static_cast<double>(blocks_.size());
  uint64_t done = 0;
  blocks_.drain([&](int64_t /*key*/, std::string_view record) {
    const auto entry = RowReader(record).event<Entry>(parcel.arena);
    MemoryBlock& block = parcel.blocks.emplace_back(block_of(entry, peaks[entry.account].since));
    if (has_no_times) block.is_at_peak = block.is_leaked = false;
    if (++done % (progress_interval / 4) == 0) flush(0.8 + 0.2 * static_cast<double>(done) / total);
  });
  flush(1);
}

}  // namespace skein::timeline
