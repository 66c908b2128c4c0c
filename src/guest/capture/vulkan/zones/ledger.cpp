#include "capture/vulkan/zones/ledger.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "capture/clock/host_clock.hpp"

namespace skein::vulkan::zones {
namespace {

constexpr size_t first_pages = 256;
constexpr size_t most_pages = 16'384;
constexpr size_t most_harvests = 4096;
// Commands that have not run by then were probably thrown away.
constexpr int64_t patience_ns = 30'000'000'000;

}  // namespace

std::optional<Ledger::QuerySlot> Ledger::add(std::string name, uint32_t views) {
  const std::scoped_lock lock(mutex_);
  if (views == 0 || views > queries_per_block / 2) return std::nullopt;
  if (written_.empty() || written_.back().used + 2 * views > queries_per_block) {
    has_run_out_ |= ready_.empty();
    if (ready_.empty()) return std::nullopt;
    written_.splice(written_.end(), ready_, ready_.begin());
  }
  Page& page = written_.back();
  page.unread.push_back({std::move(name), clock::host_now_ns(), page.used, views});
  return QuerySlot{*page.block, std::exchange(page.used, page.used + 2 * views)};
}

void Ledger::grow_if_short() {
  if (!std::exchange(has_run_out_, false) && page_count_ != 0) return;
  const size_t goal = std::clamp(2 * page_count_, first_pages, most_pages);
  for (; page_count_ < goal; ++page_count_) spent_.push_back({context_.queries.take()});
}

std::optional<uint64_t> Ledger::harvest(VkCommandBuffer commands) {
  const DeviceCalls& vk = context_.driver.vk;
  const std::scoped_lock lock(mutex_);
  grow_if_short();
  if (pending_.size() == most_harvests) return std::nullopt;
  if (spare_.empty()) spare_.emplace_back(context_.driver);
  Harvest& next = spare_.front();
  next.copies.clear();
  for (Page& page : written_) {
    if (page.unread.empty()) continue;
    next.copies.push_back({&page, page.round, page.used, context_.results.take()});
  }
  if (next.copies.empty() && spent_.empty()) return std::nullopt;

  for (const Copy& copy : next.copies) {
    copy_results(vk, commands, *copy.page->block, *copy.results, copy.count, Wait::no);
  }
  for (const Page& page : spent_) {
    vk.CmdResetQueryPool(commands, page.block->pool, page.block->first, queries_per_block);
  }
  show_to_host(vk, commands);
  vk.CmdSetEvent(commands, next.event.get(), VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
  next.recorded_ns = clock::host_now_ns();
  next.resets.splice(next.resets.end(), spent_);
  pending_.splice(pending_.end(), spare_, spare_.begin());
  return next.number = ++harvest_count_;
}

void Ledger::trust(uint64_t harvest) {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find(pending_, harvest, &Harvest::number);
  if (found != pending_.end()) ready_.splice(ready_.end(), found->resets);
}

bool Ledger::settle() {
  const Driver& driver = context_.driver;
  const std::scoped_lock lock(mutex_);
  for (auto next = pending_.begin(); next != pending_.end();) {
    const auto harvest = next++;
    if (driver.vk.GetEventStatus(driver.device, harvest->event.get()) != VK_EVENT_SET) continue;
    for (const Copy& copy : harvest->copies) {
      if (copy.round == copy.page->round)
        take_results(*copy.page, {copy.results->results, copy.count});
    }
    harvest->copies.clear();
    ready_.splice(ready_.end(), harvest->resets);
    check(driver.vk.ResetEvent(driver.device, harvest->event.get()));
    spare_.splice(spare_.end(), pending_, harvest);
  }
  retire_pages();
  return !pending_.empty() && clock::host_now_ns() - pending_.back().recorded_ns < patience_ns;
}

void Ledger::take_results(Page& page, std::span<const Result> results) {
  std::vector<Zone> unread;
  for (Zone& zone : page.unread) {
    const uint32_t end = zone.query + zone.views;
    if (end < results.size() && results[zone.query].available() && results[end].available()) {
      zone.start_ticks = results[zone.query].ticks;
      zone.end_ticks = results[end].ticks;
      finished_.push_back(std::move(zone));
    } else {
      unread.push_back(std::move(zone));
    }
  }
  page.unread = std::move(unread);
}

void Ledger::retire_pages() {
  const int64_t too_old = clock::host_now_ns() - patience_ns;
  for (auto next = written_.begin(); next != written_.end() && std::next(next) != written_.end();) {
    const auto page = next++;
    if (!page->unread.empty() && page->unread.back().recorded_ns > too_old) continue;
    ++page->round;
    page->used = 0;
    Pages& target = page->unread.empty() ? spent_ : stuck_;
    target.splice(target.end(), written_, page);
  }
}

void Ledger::read_on_host() {
  std::vector<Copy> wanted;
  std::unique_lock lock(mutex_);
  for (Page& page : written_) {
    if (!page.unread.empty()) wanted.push_back({&page, page.round, page.used});
  }
  for (const Copy& copy : wanted) {
    lock.unlock();
    std::array<Result, queries_per_block> results{};
    vulkan::read_on_host(context_.driver, *copy.page->block, results.data(), copy.count);
    lock.lock();
    if (copy.round == copy.page->round) take_results(*copy.page, {results.data(), copy.count});
  }
  retire_pages();
}

void Ledger::reset_on_host() {
  const std::scoped_lock lock(mutex_);
  grow_if_short();
  for (const Page& page : spent_) {
    vulkan::reset_on_host(context_.driver, *page.block, queries_per_block);
  }
  ready_.splice(ready_.end(), spent_);
}

std::vector<Ledger::Zone> Ledger::take_finished() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(finished_, {});
}

size_t Ledger::unread_zones() const {
  const std::scoped_lock lock(mutex_);
  size_t count = 0;
  for (const Pages* pages : {&written_, &stuck_}) {
    for (const Page& page : *pages) count += page.unread.size();
  }
  return count;
}

bool Ledger::has_ready_queries() const {
  const std::scoped_lock lock(mutex_);
  return !ready_.empty();
}

}  // namespace skein::vulkan::zones
