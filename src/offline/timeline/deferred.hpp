// The events that must wait for the end of their feed: those that come in halves, refer to
// others, or are to be passed on in order of time.
#pragma once

#include <functional>

#include "model/catalog.hpp"
#include "model/findings.hpp"
#include "timeline/anchor_index.hpp"
#include "timeline/event_sort.hpp"
#include "timeline/meetings.hpp"
#include "timeline/queue_waits.hpp"
#include "timeline/requests/charges.hpp"
#include "timeline/window.hpp"
#include "timeline/work_shares.hpp"

namespace skein::timeline {

class Deferred {
 public:
  struct Rules {
    bool is_partial;    // events have been cut away, so a missing one is no irregularity
    bool needs_launch;  // GPU work is kept only if its launch was
  };

  Deferred(const Catalog& catalog, AnchorIndex& anchors, Findings& findings)
      : catalog_(catalog),
        anchors_(anchors),
        findings_(findings),
        charges_(catalog, anchors, findings) {}

  // Moves them out of the parcel.
  void take_from(Parcel& parcel, Window window);
  // Once the anchors have been offered its zones.
  void note_launches(const Parcel& parcel) { work_.add_zones(parcel); }
  // After each feed: joins the halves.
  void end_feed(Window window, bool is_partial);
  // After all feeds. `done` runs from 0 to 1.
  void deliver(Rules rules, const std::function<void(Parcel& parcel, double done)>& pass_on);

 private:
  void join_async_zones(Window window, bool is_partial);
  void join_gpu_ranges(Window window);
  [[nodiscard]] Nanos rest_of_life(Key process, Nanos start) const;
  void deliver_requests(Rules rules, const Charges::PassOn& pass_on);
  void link_operations(Rules rules);
  bool find_ends(Link& link, Rules rules);
  Anchor call_with(EventId id);
  bool resolve(GpuOp& op, Rules rules, Arena& arena);
  bool resolve(Link& link, Rules rules);

  const Catalog& catalog_;
  AnchorIndex& anchors_;
  Findings& findings_;
  Charges charges_;
  Meetings meetings_;
  WorkShares work_;
  QueueWaits queue_waits_;

  // By id. An end travels as a zone without a thread.
  EventSort<AsyncZone> async_halves_;
  EventSort<GpuRange> range_halves_;
  // By start.
  EventSort<AsyncZone> async_zones_;
  EventSort<GpuRange> gpu_ranges_;
  EventSort<GpuOp> gpu_ops_;
  EventSort<Link> links_;
  bool has_linked_ops_ = false;             // a stored link has an end at a GPU operation
  SpillSort found_links_{size_t{2} << 20};  // with their anchors
};

}  // namespace skein::timeline
