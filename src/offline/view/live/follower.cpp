#include "view/live/follower.hpp"

#include <fcntl.h>

#include "base/error.hpp"

namespace skein::view {

std::optional<Follower::Reading> Follower::read(Nanos to, const timeline::Progress& progress) {
  State& state = *state_;
  const bool settles = to < time_limit;
  Reading reading = {std::make_unique<RecentFeed>(path_, state.past, state.memory, state.seam)};
  const index::Part::Make make = [&](std::unique_ptr<Output> output) {
    const std::unique_ptr<Sink> sink = settles
                                           ? make_lane_settler(std::move(output), state.lanes)
                                           : make_lane_builder(std::move(output), {}, state.lanes);
    Shears shears(*sink, reading.recent(), state.awaited, state.seam, to, limits_.lag);
    timeline::replay({&reading.feed, 1}, {}, shears, progress,
                     [&](Parcel& parcel) { shears.cut(parcel); });
    reading.notes = std::move(shears.notes);
  };
  reading.part = index::Part::build({}, make, settles ? state.shelf : nullptr);
  reading.part->make_with([](std::unique_ptr<Output> /*output*/) {
    throw Error("a temporary file of the viewer is damaged", "start it again");
  });
  if (!holds(reading)) return std::nullopt;
  return reading;
}

bool Follower::holds(const Reading& reading) {
  if (state_->seam == -time_limit) return true;
  Check& check = state_->check;
  const Shears::Notes& notes = reading.notes;
  if (!check.early_links) check.early_links = notes.early_links;
  return notes.info.start == check.start && reading.recent().early_events() == check.early_events &&
         notes.across_from == check.references && notes.early_links <= *check.early_links &&
         !reading.recent().has_spans();
}

void Follower::start_again() {
  state_ = std::make_unique<State>();
  limits_.lag = std::min(2 * limits_.lag, time_limit / 2);
}

void Follower::settle() {
  State& state = *state_;
  std::optional<Reading> reading = read(state.next_seam, {});
  if (!reading || reading->notes.final_until < state.next_seam) return start_again();
  Shears::Notes& notes = reading->notes;
  state.seam = state.next_seam;
  state.lanes.lanes.parts.push_back(reading->part);
  state.memory = std::move(notes.memory);
  state.awaited = std::move(notes.awaited);
  state.past.skipped.info = notes.info;
  // The margin is for rows whose needs are not noted, such as waits between queues.
  const Nanos needed = notes.needed_from - limits_.lag / 4;
  state.check = {notes.info.start, reading->recent().add_to_past(needed, notes.later, state.seam),
                 notes.across_to};
}

std::shared_ptr<index::Part> Follower::update(const timeline::Progress& progress) {
  // Another recording may have taken the path.
  std::string head(4096, '\0');
  head.resize(File::open(path_, O_RDONLY).read_at(0, head));
  if (!head.starts_with(std::exchange(head_, head))) state_ = std::make_unique<State>();
  try {
    if (state_->next_seam > state_->seam) settle();
  } catch (...) {
    start_again();
    throw;
  }
  std::optional<Reading> reading;
  while (!(reading = read(time_limit, progress))) start_again();
  State& state = *state_;
  reading->part->adopt(state.lanes.lanes.parts);
  rows_read_ = reading->recent().rows();

  // The start of a flight recording moves, and what a span means depends on all the others.
  const TraceInfo& info = reading->notes.info;
  if (info.windowed || reading->recent().has_spans()) return reading->part;
  const Nanos from = std::max(state.seam, info.start);
  const double share = questions::ratio(reading->notes.final_until - from, info.end - from);
  if (share * static_cast<double>(rows_read_) >= static_cast<double>(limits_.least_rows))
    state.next_seam = reading->notes.final_until;
  return reading->part;
}

}  // namespace skein::view
