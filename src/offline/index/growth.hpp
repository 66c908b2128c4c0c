// Reads a trace that is still being recorded, and takes it up where an earlier command left off.
//
// Later events change many earlier rows, as when a kernel arrives for a launch or a free for a
// block. But a zone that has ended never changes, and such zones are the bulk. What a sink makes of
// them is kept in *settled stretches*: parts of the index that are named for the blocks that they
// were made from. All else is derived anew, from each block's *skeleton*, in which one zone stands
// in for a whole row of siblings.
#pragma once

#include "index/cache.hpp"
#include "index/part.hpp"
#include "timeline/timeline.hpp"

namespace skein::index {

// What a sink wrote for the zones of some blocks. It lies at these offsets of the part.
struct Stretch {
  std::shared_ptr<Part> part;
  uint64_t start = 0;
  uint64_t end = 0;
};

// Where the sink of a new stretch writes.
struct NewStretch {
  std::unique_ptr<Output> output;
  uint64_t start = 0;                 // the offset of its first byte
  const Stretch* previous = nullptr;  // null for the first
};

// Beside being a Sink, it can take over what was made of the settled zones.
class Adopter {
 public:
  struct Recipe {
    std::string name;  // with all that the stretches depend on, beyond the trace
    // Its sink gets only zones, whose `referenced` is not set, and a catalog of their threads. It
    // must write the same bytes however that catalog grows.
    std::unique_ptr<Sink> (*make_sink)(NewStretch stretch);
  };

  template <class StretchSink>
  static Recipe recipe_of(std::string name) {
    return {std::move(name), [](NewStretch stretch) -> std::unique_ptr<Sink> {
              return std::make_unique<StretchSink>(std::move(stretch));
            }};
  }

  virtual ~Adopter() = default;

  // After begin(). None if it must see every zone. `are_referred_to` is whether launches, links,
  // batches or allocations name any.
  [[nodiscard]] virtual std::optional<Recipe> recipe(bool are_referred_to) const = 0;
  // Before the first parcel, unless there are none. It will not be given their zones.
  virtual void adopt(std::span<const Stretch> stretches) = 0;
};

struct Replayed {
  Findings findings;
  std::vector<std::shared_ptr<Part>> stretches;  // that the sink has adopted
};

// Like timeline::replay(). The feed must outlive the stretches, and be safe to read from any
// thread.
Replayed replay_live(Feed& trace, Sink& sink, Adopter& adopter, Cache& cache,
                     const timeline::Progress& progress);

}  // namespace skein::index
