#include "capture/pytorch/zones.hpp"

#include <pthread.h>

#include <span>
#include <utility>

#include "recorder/source.hpp"

namespace skein::pytorch {
namespace {

// As deep as zones go. A program that enters ranges and never leaves must not fill the memory.
constexpr size_t max_depth = 16'384;

// Not an object, which would be gone before the program's static destructors run operators.
constinit thread_local OpenZones* this_threads_zones = nullptr;

[[gnu::noinline]] OpenZones& make_zones() {
  static const pthread_key_t key = [] {
    pthread_key_t made{};
    pthread_key_create(&made,
                       [](void* /*zones*/) { delete std::exchange(this_threads_zones, nullptr); });
    return made;
  }();
  pthread_setspecific(key, this_threads_zones = new OpenZones);
  return *this_threads_zones;
}

}  // namespace

OpenZones& OpenZones::of_this_thread() {
  OpenZones* zones = this_threads_zones;
  return zones != nullptr ? *zones : make_zones();
}

const OpenZones::Open& OpenZones::top() {
  while (open_.back().range != nullptr && open_.back().range->has_ended) {
    skein_zone_end(open_.back().zone);
    open_.pop_back();
    skein_source_finding("range_ended_elsewhere", 1,
                         "A range of PyTorch's began on one thread and ended on another. Its zone "
                         "lasts until the first thread next ran an operator or a module.");
  }
  return open_.back();
}

void OpenZones::begin(Open open, const skein_arg* args) {
  if (open_.size() >= max_depth) {
    return skein_source_finding(
        "too_deep", 1,
        "PyTorch's ranges were nested more than 16,384 deep, and the deeper "
        "ones were left out; look for one that is entered and never left.");
  }
  Open& added = open_.emplace_back(std::move(open));
  added.zone = begin_zone(added.label, args);
}

void OpenZones::end(const void* key) {
  if (open_.back().key == key) {
    skein_zone_end(open_.back().zone);
    return open_.pop_back();
  }
  for (size_t index = open_.size() - 1; index > 0; --index) {
    if (open_[index].key == key) return end_beneath_others(index);
  }
}

// As when generators or coroutines take turns inside ranges. Those that go on are cut in two.
void OpenZones::end_beneath_others(size_t index) {
  for (size_t i = open_.size(); i-- > index;) skein_zone_end(open_[i].zone);
  open_.erase(open_.begin() + static_cast<ptrdiff_t>(index));
  for (Open& other : std::span(open_).subspan(index)) {
    const bool goes_on = other.zone != 0 && other.range != nullptr && !other.range->has_ended;
    other.zone = goes_on ? begin_zone(other.label) : 0;
    skein_source_finding("range_split", goes_on ? 1 : 0,
                         "Ranges of PyTorch's overlapped on one thread. The later is in two parts, "
                         "and counts twice; its total time is right.");
  }
}

}  // namespace skein::pytorch
