// A live trace as it is now, with its past in place of its first blocks.
#pragma once

#include <unordered_set>

#include "view/live/past.hpp"

namespace skein::view {

using Ids = std::unordered_set<EventId>;

class RecentFeed final : public Feed {
 public:
  // Events before `seam` are settled, and `memory` has the blocks that were live then.
  RecentFeed(const std::string& path, Past& past, LiveBlocks& memory, Nanos seam);

  void read(Detail detail, const Receiver& receive) override;

  // Adds to the past the first blocks, as far as they end before `needed` and state nothing in
  // `later`. Returns what early_events() will be then, with that seam.
  uint64_t add_to_past(Nanos needed, const Ids& later, Nanos seam);

  // These are of the last reading. More early events, which are those before the seam, mean that
  // one has come late.
  [[nodiscard]] uint64_t early_events() const { return early_events_; }
  [[nodiscard]] uint64_t rows() const { return rows_; }
  [[nodiscard]] bool has_spans() const { return has_spans_; }
  // Only those that the trace states, since any others may be about what was not read.
  [[nodiscard]] const Findings& findings() const { return findings_; }
  [[nodiscard]] bool lacks_name(Key frame) const {
    const auto known = has_name_.find(frame);
    return known != has_name_.end() && !known->second;
  }

  // Whether it is from a block of the file, and so will not change.
  [[nodiscard]] bool is_stored(const Parcel& parcel) const {
    return parcel.origin.end != 0 && parcel.origin.end <= stored_bytes_;
  }

 private:
  Past& past_;
  LiveBlocks& memory_;
  Nanos seam_;
  uint64_t stored_bytes_ = 0;
  std::unique_ptr<Feed> rest_;

  uint64_t early_events_ = 0;
  uint64_t rows_ = 0;
  bool has_spans_ = false;
  Findings findings_;
  std::unordered_map<Key, bool> has_name_;  // by frame
};

}  // namespace skein::view
