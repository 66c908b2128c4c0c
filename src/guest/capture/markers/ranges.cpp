#include "capture/markers/ranges.hpp"

#include <pthread.h>
#include <skein/skein.hpp>

#include <algorithm>
#include <mutex>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include "capture/common/guard.hpp"

namespace skein::markers {
namespace {

using capture::guarded;

// As deep as zones go. A program that pushes and never pops must not fill the memory.
constexpr size_t max_depth = 16'384;

struct Pushed {
  skein_site* domain;
  int depth;
  skein_id zone;
  std::string name;
};

struct Stack {
  std::vector<Pushed> ranges;
  uint64_t too_deep = 0;
};

// Not a thread_local object, which would be gone before the program's static destructors run.
Stack& this_stack() {
  static constinit thread_local Stack* stack = nullptr;
  static const pthread_key_t key = [] {
    pthread_key_t made{};
    pthread_key_create(&made, [](void* /*stack*/) { delete std::exchange(stack, nullptr); });
    return made;
  }();
  if (stack == nullptr) pthread_setspecific(key, stack = new Stack);
  return *stack;
}

auto innermost_of(std::vector<Pushed>& ranges, const skein_site& domain) {
  return std::find_if(ranges.rbegin(), ranges.rend(),
                      [&](const Pushed& range) { return range.domain == &domain; });
}

// Zones nest and domains need not, so ranges of other domains that outlast one are cut there.
void end_beneath_others(std::vector<Pushed>& ranges, size_t index) {
  for (size_t i = ranges.size(); i-- > index;) skein_zone_end(ranges[i].zone);
  ranges.erase(ranges.begin() + static_cast<ptrdiff_t>(index));
  for (Pushed& other : std::span(ranges).subspan(index)) {
    if (other.zone == 0) continue;
    other.zone = skein_zone_begin_named(other.domain, skein_text_of(other.name), nullptr);
    skein_source_finding("range_split", 1,
                         "NVTX ranges of two domains overlapped on one thread. The later is in two "
                         "parts, and counts twice; its total time is right.");
  }
}

struct Started {
  std::mutex mutex;
  uint64_t last_id = 0;
  std::unordered_map<uint64_t, skein_id> zones;
};

}  // namespace

int push(skein_site& domain, std::string_view name, const skein_arg* args, bool is_wanted) {
  int depth = 0;
  guarded([&] {
    Stack& stack = this_stack();
    if (const auto outer = innermost_of(stack.ranges, domain); outer != stack.ranges.rend()) {
      depth = outer->depth + 1;
    }
    if (stack.ranges.size() == max_depth) {
      ++stack.too_deep;
      return skein_source_finding("too_deep", 1,
                                  "Ranges were pushed more than 16,384 deep, and the deeper ones "
                                  "were left out; look for a push without its pop.");
    }
    Pushed& range = stack.ranges.emplace_back(Pushed{&domain, depth, 0, std::string(name)});
    if (is_wanted) range.zone = skein_zone_begin_named(&domain, skein_text_of(name), args);
  });
  return depth;
}

int pop(const skein_site& domain, const skein_arg* more_args) {
  int depth = -1;
  guarded([&] {
    Stack& stack = this_stack();
    const auto range = innermost_of(stack.ranges, domain);
    if (range == stack.ranges.rend()) {
      return skein_source_finding("unmatched_end", 1,
                                  "A range was popped on a thread that had none open.");
    }
    depth = range->depth;
    if (stack.too_deep > 0) {
      --stack.too_deep;
    } else {
      if (more_args != nullptr && range->zone != 0) skein_zone_args(range->zone, more_args);
      end_beneath_others(stack.ranges, stack.ranges.rend() - range - 1);
    }
  });
  return depth;
}

uint64_t start(skein_site& domain, std::string_view name, const skein_arg* args, uint64_t id,
               bool is_wanted) {
  const skein_id zone = is_wanted ? skein_async_begin(&domain, skein_text_of(name), args) : 0;
  guarded([&] {
    auto& started = capture::lasting<Started>();
    const std::scoped_lock lock(started.mutex);
    if (id == 0) id = ++started.last_id;
    if (zone != 0) started.zones[id] = zone;
  });
  return id;
}

// An id may be unknown because its range began in a pause.
void stop(uint64_t id) {
  guarded([&] {
    auto& started = capture::lasting<Started>();
    std::unique_lock lock(started.mutex);
    const auto range = started.zones.extract(id);
    lock.unlock();
    if (range) skein_async_end(range.mapped());
  });
}

}  // namespace skein::markers
