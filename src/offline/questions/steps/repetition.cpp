#include "questions/steps/repetition.hpp"

#include "questions/shared/distribution.hpp"
#include "questions/shared/largest.hpp"
#include "questions/steps/overrun_sample.hpp"

namespace skein::questions {
namespace {

constexpr uint64_t fewest_steps = 20;
constexpr size_t most_landmarks = 256;
constexpr size_t most_examples = 50;

// A function in which a thread runs or waits.
using Landmark = std::pair<std::string_view, std::optional<WaitReason>>;

class Finder {
 public:
  Finder(const Pursuit& pursuit, const Blame& blame, uint32_t thread)
      : pursuit_(pursuit), blame_(blame), thread_(thread) {}

  std::optional<StepRow> find() {
    std::map<Landmark, Returns> all;
    int64_t spare_values = 200'000;
    for_each_sighting([&](const Sighting& seen) {
      if (all.size() >= most_landmarks && !all.contains(seen.landmark)) return;
      Returns& returns = all[seen.landmark];
      returns.resolution = std::max(returns.resolution, seen.resolution);
      ++returns.sightings;
      if (seen.arrivals == 0) return;
      if (returns.count++ > 0)
        returns.intervals.add((seen.time - returns.last) / seen.arrivals, spare_values);
      returns.last = seen.time;
      if (seen.landmark.second == WaitReason::sleep)
        returns.sleeps.add(seen.length / seen.arrivals, spare_values);
    });
    // The steadiest is the least likely to have been missed in some steps.
    const Landmark* best = nullptr;
    double best_spread = 3;
    for (auto& [landmark, returns] : all) {
      // Samples that meet a function once at a time miss most of its calls.
      const bool is_glimpsed = !landmark.second && returns.sightings * 2 < returns.count * 3;
      if (returns.count <= fewest_steps || is_glimpsed) continue;
      Distribution& intervals = returns.intervals;
      // Waits are counted exactly, but their edges are rough.
      const uint64_t margin = landmark.second ? 25 : 10;
      const double spread = static_cast<double>(intervals.percentile(80)) /
                            static_cast<double>(std::max<Nanos>(intervals.percentile(margin), 1));
      if (spread >= std::min(best_spread, landmark.second ? 3.0 : 2.0) ||
          intervals.percentile(50) < 3 * returns.resolution)
        continue;
      best = &landmark;
      best_spread = spread;
    }
    if (best == nullptr) return std::nullopt;
    StepRow series = steps_at(*best, all.at(*best).intervals);
    // Samples beat against a loop that is quicker than they are, and so seem to show slower steps.
    // A hitch among those is real all the same.
    if (!best->second && series.slow.count == 0) return std::nullopt;
    series.has_fixed_sleep = best->second == WaitReason::sleep && is_sleep_fixed(all.at(*best));
    found_ = *best;
    return series;
  }

  // After find() has succeeded. Steps that share one row of waits are given as one.
  void mark_out(Trail& trail) {
    const SeenThread& thread = pursuit_.activities.threads()[thread_];
    std::optional<Nanos> last;
    for_each_sighting([&](const Sighting& seen) {
      if (seen.landmark != found_ || seen.arrivals == 0) return;
      if (last) trail.add_step(found_.first, {thread.process, thread.tid}, {*last, seen.time});
      last = seen.time;
    });
  }

 private:
  struct Returns {
    uint64_t count = 0;
    uint64_t sightings = 0;
    Nanos last = 0;
    Nanos resolution = 0;
    Distribution intervals;
    Distribution sleeps;  // their lengths
  };

  // A limiter's sleep makes up for the work, so it varies at least as much as the steps do.
  static bool is_sleep_fixed(Returns& returns) {
    const auto spread = [](Distribution& times) {
      return times.percentile(75) - times.percentile(25);
    };
    // Beyond exact values, the percentiles of a steady pace may lie in two buckets.
    const Nanos least = returns.intervals.percentile(50) / 50;
    return spread(returns.intervals) > std::max(2 * spread(returns.sleeps), least);
  }

  struct Sighting {
    Landmark landmark;
    Nanos time = 0;
    Nanos resolution = 0;
    Nanos arrivals = 0;  // since the one before; a row may stand for several short waits
    Nanos length = 0;    // of those waits
  };

  void for_each_sighting(const std::function<void(const Sighting&)>& visit) {
    Landmark last;
    pursuit_.activities.read([&](uint32_t thread, Nanos time, const Stint& stint) {
      if (thread != thread_) return thread < thread_;
      const std::optional<WaitReason> reason = pursuit_.activities[stint.activity].reason;
      const Frame* frame = blame_.of(stint.activity).function;
      if (frame == nullptr || reason == WaitReason::preempted || reason == WaitReason::gil ||
          pursuit_.cast.meaning(stint.activity).purpose == Purpose::starting)
        return true;
      const Landmark landmark = {frame->function, reason};
      if (stint.is_wait) {
        visit(Sighting{landmark, time, Wakers::leeway / 5, stint.switches, stint.length});
      } else {
        visit(Sighting{landmark, time, stint.length,
                       std::exchange(last, landmark) != landmark ? 1 : 0});
      }
      return true;
    });
  }

  StepRow steps_at(const Landmark& chosen, Distribution& intervals) {
    StepRow series = {.name = "step", .p50 = intervals.percentile(50)};
    series.p99 = intervals.percentile(99);
    series.is_found = true;
    series.landmark = chosen.first;
    const int64_t tid = pursuit_.activities.threads()[thread_].tid;
    OverrunSample<StepRow::Example> slow;
    for_each_sighting([&](const Sighting& seen) {
      if (seen.landmark != chosen || seen.arrivals == 0) return;
      const bool is_first = series.span.empty();
      const StepRow::Example step = {tid, {series.span.end, seen.time}};
      series.span.include(seen.time);
      if (is_first) return;
      // Of several steps, all but one are taken to be typical.
      const Nanos whole = seen.time - step.time.start;
      const Nanos length =
          whole - std::min(series.p50, whole / seen.arrivals) * (seen.arrivals - 1);
      series.all += {static_cast<uint64_t>(seen.arrivals), whole, length, step.time.start};
      // A step that is twice as long may be two, between which the landmark was missed.
      if (length / 7 > series.p50 / 2 && length - series.p50 > 5 * Wakers::leeway) {
        series.slow.add(step.time.start, length - series.p50);
        slow.add(step, length - series.p50);
      } else if (std::abs(whole - series.p50) <= series.p50 / 4 &&
                 series.typical_examples.size() < most_examples) {
        series.typical_examples.push_back(step);
      }
    });
    series.slow_examples = slow.steps();
    return series;
  }

  const Pursuit& pursuit_;
  const Blame& blame_;
  uint32_t thread_;
  Landmark found_;
};

}  // namespace

// The loop is on the first thread of the path that does not merely wait for another to end.
std::optional<StepRow> find_repetition(const Pursuit& pursuit, const Blame& blame, Trail& trail) {
  constexpr size_t looked_at = 200;
  const Scenes& scenes = pursuit.scenes;
  if (scenes.size() == 0) return std::nullopt;
  const Nanos run = scenes[scenes.size() - 1].time - scenes[0].time;
  std::map<uint32_t, Nanos> leading;
  for (size_t number = 0; number < scenes.size(); number += scenes.size() / looked_at + 1) {
    for (const State* link : pursuit.follow(scenes[number])) {
      if (link->end - link->start >= run / 4) continue;
      ++leading[link->thread];
      break;
    }
  }
  if (leading.empty()) return std::nullopt;
  Finder finder(pursuit, blame, largest_of(leading));
  std::optional<StepRow> found = finder.find();
  // Where long steps are common, it has found an inner loop, and they are the rest of the outer
  // one.
  const bool is_main_loop =
      found && found->all.time >= run / 4 && found->slow.count * 12 <= found->all.count;
  if (!is_main_loop) return std::nullopt;
  finder.mark_out(trail);
  return found;
}

}  // namespace skein::questions
