#include "view/live/recent_feed.hpp"

#include <fcntl.h>

#include "formats/otlp/received.hpp"
#include "io/filters.hpp"
#include "timeline/gap_findings.hpp"
#include "view/live/moments.hpp"

namespace skein::view {
namespace {

uint64_t count_before(Nanos seam, const Parcel& parcel, bool is_stored) {
  uint64_t count = std::ranges::count_if(parcel.zones, [&](const Zone& zone) {
    return moment_of(zone) < seam && !zone.continues && (is_stored || !zone.unfinished);
  });
  for_each(
      std::tuple_cat(timed_tables(parcel), std::tie(parcel.allocations, parcel.request_activities,
                                                    parcel.request_batches)),
      [&](const auto& table) {
        for (const auto& event : table) count += moment_of(event) < seam ? 1 : 0;
      });
  return count;
}

}  // namespace

RecentFeed::RecentFeed(const std::string& path, Past& past, LiveBlocks& memory, Nanos seam)
    : past_(past), memory_(memory), seam_(seam) {
  std::unique_ptr<store::StoredFeed> stored =
      store::open_rest(File::open(path, O_RDONLY), past.skipped, past.collector);
  stored_bytes_ = stored->stored_bytes();
  rest_ = io::sanitised(otlp::with_received_spans(std::move(stored)), /*is_foreign=*/false);
}

void RecentFeed::read(Detail detail, const Receiver& receive) {
  early_events_ = rows_ = 0;
  findings_.clear();
  timeline::GapFindings gaps;
  const Receiver pass_on = [&](Parcel& parcel, double done) {
    // The collector names a frame some time after it has stated it, and the live buffers name none.
    for (const Frame& frame : parcel.frames) has_name_[frame.key] |= !frame.function.empty();
    for (const Finding& finding : parcel.findings) findings_.add(finding);
    for (const Gap& gap : parcel.gaps) gaps.count(gap);
    receive(parcel, done);
  };
  if (past_.skipped.bytes > 0) past_.restate(pass_on);
  if (detail == Detail::all) memory_.restate(receive);
  rest_->read(detail, [&](Parcel& parcel, double done) {
    early_events_ += count_before(seam_, parcel, is_stored(parcel));
    rows_ += parcel.row_count();
    has_spans_ |= parcel.origin.end == 0 && !parcel.threads.empty();
    std::erase_if(parcel.allocations, [&](const Allocation& call) { return call.start < seam_; });
    pass_on(parcel, done);
  });
  gaps.add_to(findings_);
}

uint64_t RecentFeed::add_to_past(Nanos needed, const Ids& later, Nanos seam) {
  const auto is_later = [&](const auto& row) { return later.contains(row.id); };
  uint64_t early_events = 0;
  bool is_past = true;
  rest_->read(Detail::all, [&](Parcel& parcel, double /*done*/) {
    // Rows without a time, such as links, are taken to be as old as the others of their block.
    const TimeRange time = parcel.time_range();
    is_past = is_past && is_stored(parcel) && time.end < needed &&
              (!time.empty() || parcel.links.empty()) &&
              std::ranges::none_of(parcel.requests, is_later) &&
              std::ranges::none_of(parcel.request_batches, is_later);
    if (is_past) return past_.add(parcel);
    early_events += count_before(seam, parcel, is_stored(parcel));
  });
  return early_events;
}

}  // namespace skein::view
