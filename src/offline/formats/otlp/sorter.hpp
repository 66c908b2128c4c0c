// Spans come in any order, and a trace has to be seen whole.
#pragma once

#include "base/spill_sort.hpp"
#include "formats/otlp/to_model.hpp"
#include "model/row_codec.hpp"

namespace skein::otlp {

class TraceSorter {
 public:
  // Gives the thread of a span, from the `origin` that it was added with.
  using ThreadOf = std::function<Key(uint64_t origin, const PlacedSpan& placed)>;

  explicit TraceSorter(Findings& findings) : findings_(findings) {}

  // False if it is left out. Only in Skein's exports can a date of zero be true.
  bool add(const Span& span, uint64_t origin, std::string_view service, bool may_start_at_zero);
  void finish(ToModel to_model, const ThreadOf& place);

 private:
  Findings& findings_;
  SpillSort sort_;
  RowWriter row_;
};

}  // namespace skein::otlp
