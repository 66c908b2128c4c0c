#include "questions/steps/repetition.hpp"

#include "questions/shared/distribution.hpp"
#include "questions/shared/largest.hpp"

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
    for_each_arrival([&](const Landmark& landmark, Nanos time, Nanos resolution) {
      if (all.size() >= most_landmarks && !all.contains(landmark)) return;
      Returns& returns = all[landmark];
      if (returns.count++ > 0) returns.intervals.add(time - returns.last, spare_values);
      returns.last = time;
      returns.resolution = std::max(returns.resolution, resolution);
    });
    // The steadiest is the least likely to have been missed in some steps.
    const Landmark* best = nullptr;
    double best_spread = 2;
    for (auto& [landmark, returns] : all) {
      if (returns.count <= fewest_steps) continue;
      Distribution& intervals = returns.intervals;
      const double spread = static_cast<double>(intervals.percentile(80)) /
                            static_cast<double>(std::max<Nanos>(intervals.percentile(10), 1));
      if (spread >= best_spread || intervals.percentile(50) < 3 * returns.resolution) continue;
      best = &landmark;
      best_spread = spread;
    }
    if (best == nullptr) return std::nullopt;
    return steps_at(*best, all.at(*best).intervals);
  }

 private:
  struct Returns {
    uint64_t count = 0;
    Nanos last = 0;
    Nanos resolution = 0;
    Distribution intervals;
  };

  // Calls visit(landmark, time, resolution) whenever the thread is seen to come to one.
  void for_each_arrival(auto&& visit) {
    Landmark last;
    pursuit_.activities.read([&](uint32_t thread, Nanos time, const Stint& stint) {
      if (thread != thread_) return thread < thread_;
      const std::optional<WaitReason> reason = pursuit_.activities[stint.activity].reason;
      const Frame* frame = blame_.of(stint.activity).function;
      if (frame == nullptr || reason == WaitReason::preempted || reason == WaitReason::gil ||
          pursuit_.cast.meaning(stint.activity).purpose == Purpose::starting)
        return true;
      const Landmark landmark = {frame->function, reason};
      const bool is_new = std::exchange(last, landmark) != landmark;
      // A row that stands for many waits does not tell when each began.
      if (stint.is_wait ? stint.switches == 1 : is_new)
        visit(landmark, time, stint.is_wait ? Wakers::leeway / 3 : stint.length);
      return true;
    });
  }

  StepRow steps_at(const Landmark& chosen, Distribution& intervals) {
    StepRow series = {.name = "step", .p50 = intervals.percentile(50)};
    series.p99 = intervals.percentile(99);
    series.is_found = true;
    series.landmark = chosen.first;
    const int64_t tid = pursuit_.activities.threads()[thread_].tid;
    const auto is_longer = [](const StepRow::Example& one, const StepRow::Example& other) {
      return one.time.end - one.time.start > other.time.end - other.time.start;
    };
    for_each_arrival([&](const Landmark& landmark, Nanos time, Nanos /*resolution*/) {
      if (landmark != chosen) return;
      const bool is_first = series.span.empty();
      const StepRow::Example step = {tid, {series.span.end, time}};
      series.span.include(time);
      if (is_first) return;
      const Nanos length = time - step.time.start;
      series.all.add(step.time.start, length);
      // A step that is twice as long may be two, between which the landmark was missed.
      if (length / 7 > series.p50 / 2) {
        series.slow.add(step.time.start, length - series.p50);
        auto& slow = series.slow_examples;
        slow.insert(std::ranges::upper_bound(slow, step, is_longer), step);
        slow.resize(std::min(slow.size(), most_examples));
      } else if (std::abs(length - series.p50) <= series.p50 / 4 &&
                 series.typical_examples.size() < most_examples) {
        series.typical_examples.push_back(step);
      }
    });
    return series;
  }

  const Pursuit& pursuit_;
  const Blame& blame_;
  uint32_t thread_;
};

}  // namespace

// The loop is on the first thread of the path that does not merely wait for another to end.
std::optional<StepRow> find_repetition(const Pursuit& pursuit, const Blame& blame) {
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
  std::optional<StepRow> found = Finder(pursuit, blame, largest_of(leading)).find();
  // Where long steps are common, it has found an inner loop, and they are the rest of the outer
  // one.
  const bool is_main_loop =
      found && found->all.time >= run / 4 && found->slow.count * 12 <= found->all.count;
  return is_main_loop ? found : std::nullopt;
}

}  // namespace skein::questions
