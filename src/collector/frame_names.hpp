// Looks up the names of new frames on a thread of its own: a large library takes seconds to read,
// and the program's threads wait for the collector.
#pragma once

#include <future>

#include "collector/symbols/namer.hpp"
#include "store/live/live_decoder.hpp"

namespace skein::collector {

class FrameNames {
 public:
  explicit FrameNames(std::vector<std::string> debug_folders) : namer_(std::move(debug_folders)) {}

  // Adds the names that are ready to the parcel, and starts on the next. False if none are to come.
  // Give it patience only when the recording has ended, and no CodeMap is left. From then on it
  // waits a few seconds at most for downloads and for debug information.
  bool advance(store::LiveDecoder& decoder, Nanos patience = 0);
  // Goes on while the recording does, until all frames so far have names or that time is up.
  void catch_up(store::LiveDecoder& decoder, Nanos patience);

 private:
  struct Found {
    std::vector<Frame> frames;
    Findings findings;
  };

  symbols::Namer namer_;
  Nanos ended_ = 0;
  std::future<Found> job_;
};

}  // namespace skein::collector
