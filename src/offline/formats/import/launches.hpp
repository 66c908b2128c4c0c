// Joins GPU work to the zones that launched it, by correlation and in bounded memory.
#pragma once

#include "base/spill_sort.hpp"
#include "formats/intake.hpp"
#include "model/parcel.hpp"
#include "model/row_codec.hpp"
#include "model/time_range.hpp"

namespace skein {

class Launches {
 public:
  // For an operation whose launch only an arrow tells.
  static Correlation by_flow(EventId op) { return correlation_in(UINT64_MAX, op); }

  void add_launch(Correlation correlation, const Slice& zone);
  void add_stack(Correlation correlation, StackId stack);
  void add(Correlation correlation, const GpuOp& op);
  void add(Correlation correlation, const GpuRange& range);

  struct Work {
    Key queue;
    bool is_operation;  // and not a range
    TimeRange time;
    std::optional<TimeRange> launch;
  };
  using Filter = std::function<bool(const Work&)>;

  // Adds the work that `keeps` lets pass to the parcel, and calls flush() whenever that is full. Of
  // several launches with one correlation, work takes the last outermost one that began before it.
  void read(Parcel& parcel, const Filter& keeps, const std::function<void()>& flush);
  void for_each(const std::function<void(const Work&)>& visit);

 private:
  SpillSort sort_{size_t{16} << 20};
  RowWriter row_;
};

}  // namespace skein
