// Finds the members of batches. A batch is a trace of its own, tied to its requests by span links.
#pragma once

#include "base/spill_sort.hpp"
#include "formats/import/import.hpp"
#include "formats/otlp/node.hpp"

namespace skein::otlp {

bool is_batch(const Span& span);

// A link in either direction will do: an SDK keeps only the first 128 links of a span.
class Batches {
 public:
  void add(EventId batch, const Span& span);
  // For every span, since it may stand for a request in a batch.
  void note(const Node& node);
  void add_members_to(Import& import);

 private:
  SpillSort by_member_{size_t{2} << 20, SpillSort::Ties::by_bytes};
  SpillSort by_batch_{size_t{2} << 20, SpillSort::Ties::by_bytes};
};

}  // namespace skein::otlp
