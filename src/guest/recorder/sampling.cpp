#include "recorder/sampling.hpp"

#include <skein/request.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <new>

#include "recorder/guards.hpp"
#include "recorder/lane.hpp"

namespace skein::recorder {
namespace {

constexpr auto relaxed = std::memory_order_relaxed;
constexpr skein_sampling by_default = {SKEIN_LEVEL_TIMESTAMPS, 1, -1, 0};

constinit std::atomic<uint64_t> last_series = 0;

// A request that meets a change may get a mixture of the old and the new.
struct Setting {
  void take(const skein_sampling& given) {
    level = with_modern_bits(given.level);
    rate = given.rate;
    count = given.count;
    tensor_bytes = std::min(given.tensor_bytes, live::max_tensor_bytes);
    seen = 0;
    series = ++last_series;
  }

  // One locked instruction costs more than all else in a request that is not sampled, so a busy
  // thread counts a few at once. Those never include one that is due, and are at most a sixteenth
  // of the rate and of what it has used, which bounds the effect of those that it never uses.
  bool is_due(Lane::Tickets& tickets) {
    const uint32_t every = rate.load(relaxed);
    if (every <= 1) return every == 1;
    if (const uint64_t now = series.load(relaxed); tickets.series != now) tickets = {now};
    if (tickets.left > 0) return (--tickets.left, false);
    const uint32_t wanted = std::clamp(std::min(every, tickets.used) / 16, 1U, 64U);
    uint32_t before = seen.load(relaxed);
    uint32_t taken = 0;
    do {
      taken = before + 1 >= every ? 0 : std::min(wanted, every - 1 - before);
    } while (!seen.compare_exchange_weak(before, taken == 0 ? 0 : before + taken, relaxed));
    if (taken == 0) return true;
    tickets.used = std::min(tickets.used + taken, 1024U);
    tickets.left = taken - 1;
    return false;
  }

  bool take_one_of_count() {
    int64_t left = count.load(relaxed);
    while (left > 0 && !count.compare_exchange_weak(left, left - 1, relaxed)) {
    }
    return left != 0;
  }

  const char* model = nullptr;
  Setting* next = nullptr;
  std::atomic<bool> is_set = false;
  std::atomic<uint32_t> level = by_default.level;
  std::atomic<uint32_t> rate = by_default.rate;
  std::atomic<uint32_t> tensor_bytes = by_default.tensor_bytes;
  std::atomic<int64_t> count = by_default.count;
  std::atomic<uint32_t> seen = 0;    // since the last that was due
  std::atomic<uint64_t> series = 0;  // tickets from before a change are void
};

constinit Setting for_all;
constinit std::atomic<Setting*> by_model = nullptr;  // a list that only grows
// The session's stamp, above the number of its rules that were applied.
constinit std::atomic<uint64_t> rules_seen = 0;

Setting* find(const char* model) {
  Setting* setting = model != nullptr ? by_model.load(std::memory_order_acquire) : nullptr;
  while (setting != nullptr && std::strcmp(setting->model, model) != 0) setting = setting->next;
  return setting;
}

Setting* add(const char* model) {
  const size_t size = std::strlen(model) + 1;
  void* memory = std::malloc(sizeof(Setting) + size);
  if (memory == nullptr) return nullptr;
  auto* setting = new (memory) Setting;
  setting->model = static_cast<char*>(std::memcpy(static_cast<void*>(setting + 1), model, size));
  setting->next = by_model;
  while (!by_model.compare_exchange_weak(setting->next, setting)) {
  }
  return setting;
}

void set(const char* model, const skein_sampling* sampling) {
  if (model == nullptr) return for_all.take(sampling != nullptr ? *sampling : by_default);
  const KeepErrno keep_errno;
  Setting* setting = find(model);
  if (setting == nullptr && sampling != nullptr) setting = add(model);
  if (setting == nullptr) return;
  if (sampling != nullptr) setting->take(*sampling);
  setting->is_set = sampling != nullptr;
}

uint64_t state_of_rules(const Lane& lane) {
  return uint64_t{lane.session().site_stamp()} << 32 | lane.session().header().sampling.written;
}

[[gnu::noinline]] void apply_new_rules() {
  const Lane::Entry lane(Lane::Purpose::detail);
  if (!lane) return;
  const uint64_t now = state_of_rules(*lane);
  uint64_t before = rules_seen;
  if (before == now || !rules_seen.compare_exchange_strong(before, now)) return;
  const auto& ring = lane->session().header().sampling.ring;
  const auto end = static_cast<uint32_t>(now);
  const uint32_t oldest = end - static_cast<uint32_t>(std::min<size_t>(end, ring.size()));
  for (uint32_t i = std::max(before >> 32 == now >> 32 ? static_cast<uint32_t>(before) : 0, oldest);
       i < end; ++i) {
    live::SamplingRule rule = ring[i % ring.size()];
    rule.model.back() = '\0';
    const skein_sampling sampling = {rule.level, rule.rate, rule.count, rule.tensor_bytes};
    set(rule.model[0] != '\0' ? rule.model.data() : nullptr, rule.resets ? nullptr : &sampling);
  }
}

void follow_rules() {
  if (!skein_detail_recording()) return;
  const Lane& lane = calling_threads_lane();
  if (!lane.has_joined() || state_of_rules(lane) != rules_seen.load(relaxed)) apply_new_rules();
}

Setting& current_setting(const char* model) {
  Setting* own = find(model);
  return own != nullptr && own->is_set.load(relaxed) ? *own : for_all;
}

Setting& setting_of(const char* model) {
  follow_rules();
  return current_setting(model);
}

}  // namespace

[[gnu::flatten]] bool pass_over(const char* model) {
  Lane& lane = calling_threads_lane();
  Lane::Tickets& tickets = lane.tickets;
  if (tickets.left == 0 || !lane.has_joined() || state_of_rules(lane) != rules_seen.load(relaxed))
    return false;
  if (tickets.series != current_setting(model).series.load(relaxed)) return false;
  --tickets.left;
  return true;
}

Choice sample(const char* model, bool is_forced) {
  Setting& setting = setting_of(model);
  const uint32_t level = setting.level.load(relaxed);
  if (level == 0) return {};
  const bool is_due = setting.is_due(calling_threads_lane().tickets);
  if (!is_forced && !(is_due && setting.take_one_of_count())) return {};
  return {level, setting.tensor_bytes.load(relaxed)};
}

uint32_t tensor_bytes_of(const char* model) {
  return setting_of(model).tensor_bytes;
}

}  // namespace skein::recorder

// The command line's rules come first, lest an earlier one undo this.
void skein_set_sampling(const char* model, const skein_sampling* sampling) {
  skein::recorder::follow_rules();
  skein::recorder::set(model, sampling);
}

void skein_get_sampling(const char* model, skein_sampling* sampling) {
  const auto& setting = skein::recorder::setting_of(model);
  *sampling = {setting.level, setting.rate, setting.count, setting.tensor_bytes};
}
