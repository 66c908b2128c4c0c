// Moves one source's keys, ids and times to where they meet no other source's by accident.
#pragma once

#include "timeline/alignment.hpp"

namespace skein::timeline {

struct Placement {
  Key key_offset = 0;
  Key device_offset = 0;  // equal for sources from one host, which share its devices
  EventId id_offset = 0;
  Nanos time_offset = 0;

  void apply(Batch& batch) const;
};

// Places sources one after another. The first stays where it is.
class Placer {
 public:
  Placement place(Source& source);

  // One for each so far.
  std::vector<Alignment> alignments;

 private:
  struct Identity {
    TraceInfo info;
    std::optional<int64_t> rank;
    Source* source = nullptr;
  };

  static Identity identify(Source& source);
  Alignment align(const Identity& other);

  Identity first_;
  std::optional<Rendezvous> first_rendezvous_;
  EventId id_limit_ = 0;
};

}  // namespace skein::timeline
