// Cuts a timeline to the events of one part of a live trace, and notes what ties them to the
// others.
#pragma once

#include "view/live/recent_feed.hpp"

namespace skein::view {

class Shears final : public Sink {
 public:
  // It keeps the events from the moment `from` to just before `to`. What is younger than `lag` may
  // still change.
  // Settled arrows lead to the zones in `awaited`, which were still open at `from`.
  Shears(Sink& sink, const RecentFeed& feed, const Ids& awaited, Nanos from, Nanos to, Nanos lag)
      : sink_(sink), feed_(feed), awaited_(awaited), from_(from), to_(to), lag_(lag) {}

  // The timeline's Edit.
  void cut(Parcel& parcel);

  [[nodiscard]] Wishes wishes() const override { return sink_.wishes(); }
  void begin(const Catalog& catalog) override;
  void write(const Parcel& parcel) override { sink_.write(parcel); }
  void finish(Findings& findings) override;

  struct Notes {
    TraceInfo info;
    Nanos final_until = time_limit;  // no event before this moment is expected to change
    Nanos needed_from = time_limit;  // the events from `to` on depend on none before this
    // References from an event after that seam to one before it.
    uint64_t across_from = 0;
    uint64_t across_to = 0;
    uint64_t early_links = 0;  // before `from`, or with an end that was not read
    // These three are as of `to`.
    LiveBlocks memory;
    Ids awaited;
    Ids later;  // the requests and batches that have not ended, whose first rows may be much older
  };
  Notes notes;

 private:
  [[nodiscard]] bool keeps(Nanos moment) const { return moment >= from_ && moment < to_; }
  void note_reference(Nanos moment, const Anchor& earlier);
  void note_extent(const auto& event);
  void note_live(const MemoryBlock& block);
  void cut_zones(Parcel& parcel);
  void note_stack(Nanos moment, StackId stack);

  Sink& sink_;
  const RecentFeed& feed_;
  const Ids& awaited_;
  Nanos from_;
  Nanos to_;
  Nanos lag_;
  const Catalog* catalog_ = nullptr;
  std::unordered_map<StackId, bool> is_named_;
};

}  // namespace skein::view
