// Keeps the lanes of a trace that is being recorded up to date, at the cost of what it has gained.
//
// The events before a moment, the *seam*, are *settled*: their lanes are written once. An update
// reads only the blocks from a little before the seam, and adds the later events to those lanes.
// The seam follows the end of the trace at a distance, the *lag*, and never passes a request or
// other event that is still open. If something comes from before the seam after all, everything is
// made anew, and the lag doubles.
#pragma once

#include "index/index.hpp"
#include "view/lanes/builder.hpp"
#include "view/live/shears.hpp"

namespace skein::view {

// For one thread at a time.
class Follower {
 public:
  struct Limits {
    Nanos lag = 1'000'000'000;
    uint64_t least_rows = 100'000;  // for which the seam is moved
  };

  Follower(std::string path, Limits limits) : path_(std::move(path)), limits_(limits) {}

  // The lanes of the trace as it is now. Throws an Error.
  std::shared_ptr<index::Part> update(const timeline::Progress& progress = {});

  // By the last update, without those for moving the seam.
  [[nodiscard]] uint64_t rows_read() const { return rows_read_; }

 private:
  // What must stay as it is for the settled lanes to be right.
  struct Check {
    Nanos start = 0;
    uint64_t early_events = 0;
    uint64_t references = 0;
    std::optional<uint64_t> early_links;  // as the first update after that finds them
  };
  struct State {
    Nanos seam = -time_limit;
    Nanos next_seam = -time_limit;  // if it is worth moving
    Past past;
    LiveBlocks memory;
    Ids awaited;
    SettledLanes lanes;
    Check check;
    std::shared_ptr<File> shelf = std::make_shared<File>();
  };
  struct Reading {
    std::unique_ptr<Feed> feed;
    std::shared_ptr<index::Part> part;
    Shears::Notes notes;

    [[nodiscard]] RecentFeed& recent() const { return static_cast<RecentFeed&>(*feed); }
  };

  // Of the events from the seam to `to`. None if those before the seam have changed.
  std::optional<Reading> read(Nanos to, const timeline::Progress& progress);
  bool holds(const Reading& reading);
  void settle();
  void start_again();

  std::string path_;
  std::string head_;  // the first bytes of its file
  Limits limits_;
  std::unique_ptr<State> state_ = std::make_unique<State>();
  uint64_t rows_read_ = 0;
};

}  // namespace skein::view
