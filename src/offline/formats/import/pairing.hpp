// Makes slices of begins and ends that come in any order.
#pragma once

#include "base/spill_sort.hpp"
#include "formats/intake.hpp"
#include "model/row_codec.hpp"
#include "model/time_range.hpp"

namespace skein {

// A row is whatever nests: a thread, a track, or the id of an async event. Halves with one time
// keep their order.
class Pairing {
 public:
  // Each half has its time in `start`. `tag` is the caller's, and comes back with the slice.
  void begin(uint64_t row, const Slice& half, uint64_t tag = 0);
  // Ends the innermost slice, or with a name the innermost of that name, and adds its arguments.
  void end(uint64_t row, const Slice& half);

  [[nodiscard]] TimeRange time_range() const { return range_; }

  // Row by row. A slice that is never ended is unfinished, and lasts until `trace_end`.
  using Receiver = std::function<void(const Slice& slice, uint64_t tag)>;
  void drain(Nanos trace_end, Findings& findings, const Receiver& receive);

 private:
  void add(uint64_t row, bool is_begin, const Slice& half, uint64_t tag);

  SpillSort halves_{size_t{16} << 20};
  RowWriter record_;
  TimeRange range_;
  uint64_t out_of_range_ = 0;
};

}  // namespace skein
