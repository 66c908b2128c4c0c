// Aligns the clocks of two ranks by the collectives that both took part in.
#pragma once

#include <map>

#include "model/stream.hpp"

namespace skein::timeline {

// The first few hundred of each name, in order.
using Rendezvous = std::map<std::string, std::vector<TimeRange>, std::less<>>;
Rendezvous rendezvous_in(Feed& feed);

struct Fit {
  Nanos offset;  // to be added to the other's times
  Nanos error;   // the true one is at most this far away
};

// Neither rank leaves such a collective before the other has entered, which bounds the offset from
// both sides. `guess` stands if it is within the bounds. None if they contradict one another.
std::optional<Fit> fit_clocks(const Rendezvous& reference, const Rendezvous& other, Nanos guess);

}  // namespace skein::timeline
