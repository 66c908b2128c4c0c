// Moves one feed's keys, ids and times to where they meet no other feed's by accident.
#pragma once

#include "timeline/alignment.hpp"

namespace skein::timeline {

struct Placement {
  Key key_offset = 0;
  Key device_offset = 0;  // equal for feeds from one host, which share its devices
  EventId id_offset = 0;
  Nanos time_offset = 0;

  void apply(Parcel& parcel) const;
};

// Places feeds one after another. The first stays where it is.
class Placer {
 public:
  Placement place(Feed& feed);

  // One for each so far.
  std::vector<Alignment> alignments;

 private:
  struct Identity {
    TraceInfo info;
    std::optional<int64_t> rank;
    Feed* feed = nullptr;
  };

  static Identity identify(Feed& feed);
  Alignment align(const Identity& other);

  Identity first_;
  std::optional<Rendezvous> first_rendezvous_;
  EventId id_limit_ = 0;
};

}  // namespace skein::timeline
