// The call stacks of calls that launch GPU work. A stack waits here until the work is reported.
#include <algorithm>

#include "live/allowance.hpp"
#include "live/stacks.hpp"
#include "recorder/heap.hpp"
#include "recorder/source.hpp"
#include "recorder/stacks.hpp"

namespace skein::recorder {
namespace {

constexpr auto relaxed = std::memory_order_relaxed;

constexpr int64_t halving_ns = 1'000'000;
constinit live::Allowance allowance;

// To take the first launch that can be afforded would favour those that follow a pause, such as
// the first of each frame. So launches are drawn at random, at odds that halve with each
// millisecond of debt. That changes little within a frame.
bool is_drawn(skein_id launch, int64_t now) {
  constexpr int64_t certain = int64_t{1} << 32;
  const int64_t debt = allowance.debt(now);
  if (debt <= 0) return true;
  const int64_t halvings = std::min<int64_t>(debt / halving_ns, 31);
  const int64_t odds = (certain - certain / 2 * (debt % halving_ns) / halving_ns) >> halvings;
  return static_cast<int64_t>(live::stirred(live::stirred(1, launch), now) >> 32) < odds;
}

// Each half is written apart, and `check` tells whether they belong together.
struct Waiting {
  std::atomic<uint64_t> stack;
  std::atomic<uint64_t> check;
};
constinit std::array<Waiting, 1 << 14> waiting{};

// A thread's ids are consecutive, so its recent launches never share a place.
Waiting& place_of(skein_id launch) {
  return waiting[(launch + (live::stirred(0, launch >> live::producer_shift) >> 32)) %
                 waiting.size()];
}

}  // namespace
}  // namespace skein::recorder

using namespace skein;
using namespace skein::recorder;

void skein_source_launches(skein_id zone) {
  if (zone == 0) return;
  const int64_t start = live::monotonic_ns();
  if (!is_drawn(zone, start)) return;
  const Lane::Entry lane(Lane::Purpose::detail);
  if (!lane) return;
  const uint64_t stack = record_stack(*lane, source::own_caller());
  place_of(zone).stack.store(stack, relaxed);
  place_of(zone).check.store(stack ^ zone, relaxed);
  // A thread that has lost its processor meanwhile has not spent all that time.
  allowance.charge(start, std::min(live::monotonic_ns() - start, halving_ns / 4));
}

uint64_t skein_source_stack_of(skein_id launch) {
  const Waiting& place = place_of(launch);
  const uint64_t stack = place.stack.load(relaxed);
  return (place.check.load(relaxed) ^ stack) == launch ? stack : 0;
}
