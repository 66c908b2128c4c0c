// The samples and waits of a timeline format. They wait on disk for the end of the file, where the
// names of their threads, and their stacks, may be.
#pragma once

#include <functional>

#include "formats/import/tracks.hpp"

namespace skein {

// The `process` of each event is the key of its group, and its `tid` that of a row there.
class TrackSamples {
 public:
  // Gives the stack that an event's own `stack` stands for.
  using StackFinder = std::function<StackId(StackId given)>;

  void add(const CpuSample& sample) { hold(sample); }
  void add(const CpuWait& wait) { hold(wait); }

  void finish(Tracks& tracks, Import& import, const StackFinder& find_stack);

 private:
  template <class Event>
  void hold(const Event& event) {
    row_.clear();
    row_.event(event);
    held_.add(static_cast<int64_t>(kind_of<Event>()), row_.bytes());
  }

  SpillSort held_{size_t{2} << 20};
  RowWriter row_;
};

}  // namespace skein
