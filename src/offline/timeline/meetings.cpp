#include "timeline/meetings.hpp"

#include "base/bytes.hpp"
#include "live/meetings.hpp"

namespace skein::timeline {
namespace {

struct MeetingHalf {
  EventId point;
  EventId event;
  bool is_origin;
};

// Jobs that ran one after the other use the same points.
constexpr size_t most_at_a_point = 65'536;

}  // namespace

bool Meetings::take(const Link& link) {
  const bool is_origin = live::is_meeting_point(link.to_id);
  if (!is_origin && !live::is_meeting_point(link.from_id)) return false;
  const MeetingHalf half = {is_origin ? link.to_id : link.from_id,
                            is_origin ? link.from_id : link.to_id, is_origin};
  halves_.add(static_cast<int64_t>(half.event), bytes_of(half));
  return true;
}

void Meetings::join(AnchorIndex& anchors, bool is_partial, Findings& findings,
                    const std::function<void(const Link&)>& receive) {
  SpillSort by_point(size_t{4} << 20);
  halves_.drain([&](int64_t /*event*/, std::string_view record) {
    const auto half = ByteReader(record).plain<MeetingHalf>();
    const Anchor anchor = anchors.find(half.event);
    if (anchor.kind != AnchorKind::none)
      by_point.add({static_cast<int64_t>(half.point), anchor.start}, record);
  });

  SpillSort whole(size_t{4} << 20);
  uint64_t alone = 0;
  std::vector<EventId> origins;
  std::vector<EventId> targets;
  const auto end_point = [&] {
    if (origins.size() != targets.size()) alone += origins.size() + targets.size();
    for (size_t i = 0; origins.size() == targets.size() && i < origins.size(); ++i)
      whole.add(static_cast<int64_t>(origins[i]), bytes_of(targets[i]));
    origins.clear();
    targets.clear();
  };
  int64_t current = 0;
  by_point.drain([&](int64_t point, std::string_view record) {
    if (std::exchange(current, point) != point ||
        origins.size() + targets.size() == most_at_a_point)
      end_point();
    const auto half = ByteReader(record).plain<MeetingHalf>();
    (half.is_origin ? origins : targets).push_back(half.event);
  });
  end_point();

  // The file of a single rank has nothing but halves.
  findings.derive("unmatched_messages", is_partial || whole.size() == 0 ? 0 : alone,
                  "Messages have only one of their ends in the trace, and so no link; name the "
                  "recordings of all ranks.");
  whole.drain([&](int64_t origin, std::string_view target) {
    receive({static_cast<EventId>(origin), ByteReader(target).plain<EventId>()});
  });
}

}  // namespace skein::timeline
