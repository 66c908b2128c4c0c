#include "recorder/fibers.hpp"

#include <unistd.h>

#include <cstring>
#include <optional>
#include <utility>

#include "live/stacks.hpp"
#include "recorder/guards.hpp"
#include "recorder/lane.hpp"
#include "recorder/source.hpp"

namespace skein::recorder {

// Whoever sets `is_taken` owns the members that are not atomic.
struct Fiber {
  std::atomic<uint64_t> key;  // 0 until the place is first used
  std::atomic<uint64_t> entered_ticks;
  std::atomic<bool> is_taken;
  std::atomic<bool> is_overdue;  // a thread has waited for it in vain, so no other need
  skein_id running;              // the zone on the track of the thread that runs it
  std::optional<Lane> lane;      // while it runs, this holds that thread's track
  std::array<uint64_t, 64> storage;
};

namespace {

// A fiber that has recorded holds a slot and a chunk, and nothing tells when it has ended. So a new
// one takes the place of whichever nearby has rested longest, and most slots remain for threads.
constexpr size_t max_fibers = 4096;
constexpr size_t places_per_key = 64;
constinit std::array<Fiber, max_fibers> fibers{};

bool try_take(Fiber& fiber) {
  return !fiber.is_taken.exchange(true, std::memory_order_acquire);
}

void give_back(Fiber& fiber) {
  fiber.is_overdue.store(false, std::memory_order_relaxed);
  fiber.is_taken.store(false, std::memory_order_release);
}

// A scheduler may hand a fiber on a moment before its last thread says that it has left.
bool take_when_left(Fiber& fiber) {
  if (try_take(fiber)) return true;
  const KeepErrno keep_errno;
  const int64_t deadline_ns = live::monotonic_ns() + 250'000'000;
  while (!fiber.is_overdue && live::monotonic_ns() < deadline_ns) {
    usleep(1);
    if (try_take(fiber)) return true;
  }
  fiber.is_overdue = true;
  return false;
}

// The fiber's place, or else the best one for it, or null if all of those are running.
Fiber* place_for(uint64_t key) {
  Fiber* stalest = nullptr;
  for (size_t i = 0; i < places_per_key; ++i) {
    Fiber& place = fibers[((key >> 32) + i) % max_fibers];
    const uint64_t owner = place.key;
    if (owner == key || (owner == 0 && !place.is_taken)) return &place;
    if (!place.is_taken && (stalest == nullptr || place.entered_ticks < stalest->entered_ticks))
      stalest = &place;
  }
  return stalest;
}

Fiber* take_fiber(std::string_view name) {
  const uint64_t key = live::stirred(reinterpret_cast<uintptr_t>(name.data()), name) | 1;
  while (Fiber* fiber = place_for(key)) {
    const uint64_t owner = fiber->key;
    if (owner == key && !take_when_left(*fiber)) break;
    if (owner != key && !try_take(*fiber)) continue;
    if (fiber->key != owner) {
      give_back(*fiber);
      continue;
    }
    if (owner != key) {
      (fiber->lane ? *fiber->lane : fiber->lane.emplace()).become_fiber(name);
      fiber->storage = {};
      fiber->key = key;
    }
    return fiber;
  }
  return nullptr;
}

skein_id begin_running(std::string_view name) {
  static skein_site site = {"", "fiber", "", "", 0, 0};
  constexpr std::string_view prefix = "running: ";
  std::array<char, prefix.size() + 63> text{};
  const size_t size = std::min(name.size(), text.size() - prefix.size());
  std::memcpy(mempcpy(text.data(), prefix.data(), prefix.size()), name.data(), size);
  return skein_zone_begin_named(&site, {text.data(), prefix.size() + size}, nullptr);
}

bool trade_with_fiber(Lane& lane) {
  return lane.fiber != nullptr && lane.fiber->lane && lane.trade_tracks(*lane.fiber->lane);
}

}  // namespace

OutsideFiber::OutsideFiber() : has_traded_(trade_with_fiber(calling_threads_lane())) {}

OutsideFiber::~OutsideFiber() {
  if (has_traded_) trade_with_fiber(calling_threads_lane());
}

}  // namespace skein::recorder

using namespace skein;
using namespace skein::recorder;

void skein_fiber_enter(const char* name) {
  skein_fiber_leave();
  Lane& lane = calling_threads_lane();
  if (name == nullptr || lane.fiber != nullptr ||
      __atomic_load_n(&skein_session_open, __ATOMIC_RELAXED) == 0) {
    return;
  }
  Fiber* fiber = take_fiber(name);
  if (fiber == nullptr) {
    return skein_source_finding(
        "fiber_in_use", 1,
        "A thread entered a fiber that another had not left, so its events stayed on the thread's "
        "own track. Call TracyFiberLeave before the fiber is handed on.");
  }
  fiber->entered_ticks.store(live::cycle_counter(), std::memory_order_relaxed);
  fiber->running = begin_running(name);
  lane.fiber = fiber;
  if (trade_with_fiber(lane)) return;
  lane.fiber = nullptr;
  skein_zone_end(fiber->running);
  give_back(*fiber);
}

void skein_fiber_leave() {
  Lane& lane = calling_threads_lane();
  if (!trade_with_fiber(lane)) return;
  Fiber& fiber = *std::exchange(lane.fiber, nullptr);
  skein_zone_end(fiber.running);
  give_back(fiber);
}

uint64_t* skein_fiber_storage() {
  Fiber* fiber = calling_threads_lane().fiber;
  return fiber == nullptr ? nullptr : fiber->storage.data();
}
