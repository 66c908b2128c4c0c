// Finds the events that launches and links refer to, however many there are.
#pragma once

#include <bit>
#include <vector>

#include "base/file.hpp"
#include "base/spill_sort.hpp"
#include "model/parcel.hpp"

namespace skein::timeline {

// First want() each id, then seal(), then offer() each event; after that, find() knows them.
// A table sorted by id, in pages that go to a temporary file when the cache is full. Ids grow with
// time, so few pages are in use at once.
class AnchorIndex {
 public:
  explicit AnchorIndex(size_t cached_pages = 1024) : cache_(std::bit_ceil(cached_pages)) {}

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

  struct Page {
    size_t number = SIZE_MAX;
    bool dirty = false;
    std::vector<Entry> entries;
  };

  bool store(EventId id, const Anchor& anchor);
  // Null if the id is not wanted; then it notes how far on none is.
  Entry* locate(EventId id, bool to_change);
  Page& load(size_t number);

  SpillSort wanted_;
  EventId last_wanted_ = 0;
  size_t entry_count_ = 0;
  std::vector<EventId> first_ids_;  // of each page
  std::vector<Page> cache_;
  File file_;
  size_t last_page_after_ = 0;  // where the last search ended
  size_t last_entry_ = 0;
  EventId unwanted_from_ = 0;
  uint64_t unwanted_count_ = 0;
};

}  // namespace skein::timeline
