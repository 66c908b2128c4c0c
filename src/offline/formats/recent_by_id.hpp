// A cache of fixed size, for readers whose files refer to texts and frames by number.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

namespace skein {

// Remembers what was made of the ids that were used lately.
template <class Made>
class RecentById {
 public:
  // It lasts until the next call.
  const Made& get(int64_t id, auto&& make) {
    auto& [known, made] = slots_[static_cast<uint64_t>(id) % slots_.size()];
    if (known != id) made = make();
    known = id;
    return made;
  }

 private:
  std::vector<std::pair<std::optional<int64_t>, Made>> slots_{2039};
};

}  // namespace skein
