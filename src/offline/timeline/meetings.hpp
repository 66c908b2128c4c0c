// Joins the halves of links that meet at a point; see live/meetings.hpp.
#pragma once

#include <functional>

#include "model/findings.hpp"
#include "timeline/anchor_index.hpp"

namespace skein::timeline {

class Meetings {
 public:
  // False for a link that is whole.
  bool take(const Link& link);
  // Once the anchors have been offered all events. With `is_partial`, a missing half is no news.
  void join(AnchorIndex& anchors, bool is_partial, Findings& findings,
            const std::function<void(const Link&)>& receive);

 private:
  SpillSort halves_{size_t{4} << 20};  // by their events, in which order anchors are quick to find
};

}  // namespace skein::timeline
