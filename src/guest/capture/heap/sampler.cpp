#include "capture/heap/sampler.hpp"

#include <array>
#include <atomic>

#include "live/clock.hpp"
#include "live/stacks.hpp"

namespace skein::heap {
namespace {

constexpr auto relaxed = std::memory_order_relaxed;

struct Stretches {
  uint64_t until_chosen = 0;  // bytes, with that one; 0 before the thread's first block
  uint64_t after_chosen = 0;  // the rest of its stretch
  uint64_t random = 0;

  void choose_next() {
    if (random == 0) random = live::cycle_counter() ^ reinterpret_cast<uint64_t>(this);
    random = live::stirred(live::stirred(random, 1), 1);
    const uint64_t place = (random >> 16) % sample_interval + 1;
    until_chosen = after_chosen + place;
    after_chosen = sample_interval - place;
  }
};
constinit thread_local Stretches stretches;

// The addresses of the chosen blocks that are live: a free looks at one cache line.
struct alignas(64) Bucket {
  std::array<std::atomic<uint64_t>, 7> addresses;
  std::atomic<bool> has_overflowed;
};
constexpr int bucket_bits = 16;
constinit std::array<Bucket, 1 << bucket_bits> buckets{};

Bucket& bucket_of(uint64_t address) {
  return buckets[live::stirred(0, address) >> (64 - bucket_bits)];
}

uint64_t weight_of(uint64_t bytes) {
  if (bytes >= sample_interval) return bytes;
  Stretches& own = stretches;
  if (own.until_chosen == 0) own.choose_next();
  uint64_t weight = 0;
  for (; bytes >= own.until_chosen; own.choose_next()) {
    bytes -= own.until_chosen;
    weight += sample_interval;
  }
  own.until_chosen -= bytes;
  return weight;
}

}  // namespace

constinit uint64_t sample_interval = 0;

uint64_t choose(uint64_t address, uint64_t bytes) {
  const uint64_t weight = weight_of(bytes);
  if (weight != 0) remember(address);
  return weight;
}

void reseed() {
  stretches = {};
}

void remember(uint64_t address) {
  Bucket& bucket = bucket_of(address);
  for (std::atomic<uint64_t>& place : bucket.addresses) {
    if (uint64_t empty = 0; place.compare_exchange_strong(empty, address, relaxed)) return;
  }
  bucket.has_overflowed.store(true, relaxed);
}

Chosen forget(uint64_t address) {
  Bucket& bucket = bucket_of(address);
  for (std::atomic<uint64_t>& place : bucket.addresses) {
    if (place.load(relaxed) != address) continue;
    place.store(0, relaxed);
    return Chosen::yes;
  }
  return bucket.has_overflowed.load(relaxed) ? Chosen::perhaps : Chosen::no;
}

}  // namespace skein::heap
