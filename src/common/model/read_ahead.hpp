// Lets two stages of a pipeline work at the same time.
#pragma once

#include "model/stream.hpp"

namespace skein {

// Gives parcels to the receiver that it is called with.
using Reading = std::function<void(const Feed::Receiver&)>;

// Like read(receive), but `read` runs on another thread, at most two parcels ahead. Each parcel is
// traded for an empty one, so its texts must be its own or outlast the call. `receive` runs on the
// caller's thread. What either throws ends both, and comes out here.
void read_ahead(const Reading& read, const Feed::Receiver& receive);

}  // namespace skein
