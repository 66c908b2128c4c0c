// Finds the events that launches and links refer to, however many there are.
#pragma once

#include "base/records.hpp"
#include "base/spill_sort.hpp"
#include "model/parcel.hpp"

namespace skein::timeline {

// First want() each id, then seal(), then offer() each event; after that, find() knows them.
// Ids grow with time, so few pages of the entries are in use at once.
class AnchorIndex {
 public:
  explicit AnchorIndex(size_t cached_pages = 1024) : entries_(cached_pages) {}

  void want(EventId id);
  void seal();

  // Returns whether it was wanted.
  bool offer(EventId id, const Anchor& anchor) {
    return id - unwanted_from_ >= unwanted_count_ && store(id, anchor);
  }
  // Its zones and marks, whose `referenced` it sets.
  void offer(Parcel& parcel);

  Anchor find(EventId id);

 private:
  struct Entry {
    EventId id;
    Anchor anchor;
  };

  bool store(EventId id, const Anchor& anchor);
  // None if the id is not wanted; then it notes how far on none is.
  std::optional<size_t> locate(EventId id);

  SpillSort wanted_;
  EventId last_wanted_ = 0;
  Records<Entry> entries_;  // sorted by id
  EventId unwanted_from_ = 0;
  uint64_t unwanted_count_ = 0;
};

}  // namespace skein::timeline
