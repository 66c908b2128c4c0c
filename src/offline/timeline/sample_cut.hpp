// Keeps the samples, and the parts of waits, that lie inside certain zones. They come from the
// kernel, in other parcels than the zones and with no key of a thread, so a sort joins the two.
#pragma once

#include <functional>

#include "base/spill_sort.hpp"
#include "model/parcel.hpp"
#include "model/row_codec.hpp"

namespace skein::timeline {

class SampleCut {
 public:
  void add_inside(int64_t tid, TimeRange range);
  // Moves them out of the parcel.
  void take_from(Parcel& parcel);
  // After each feed, since a tid means something only there.
  void deliver(const std::function<void(Parcel&)>& pass_on);

 private:
  enum class Kind : uint8_t { inside, sample, running, wait };

  void add(Kind kind, SortKey key, const auto& event);

  SpillSort sorted_;  // by tid and time
  RowWriter row_;
};

}  // namespace skein::timeline
