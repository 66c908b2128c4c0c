#include "questions/memory/checkpoints.hpp"

#include "model/vocabulary.hpp"

namespace skein::questions {
namespace {

constexpr size_t most_checkpoints = 256;
constexpr size_t fewest_steps = 8;
constexpr Nanos shortest_life = 500'000'000;

}  // namespace

Checkpoints::Checkpoints(const Catalog& catalog, const std::optional<std::string>& step_zone)
    : catalog_(catalog),
      step_zone_(with_numbers_folded(step_zone.value_or(std::string(training_step)))),
      is_zone_chosen_(step_zone.has_value()) {}

void Checkpoints::Boundaries::add(Nanos time) {
  if (time < next_from || (!times.empty() && time <= times.back())) return;
  next_from = time;
  if (count++ % stride != 0) return;
  if (times.size() == most_checkpoints) {
    for (size_t i = 0; i < most_checkpoints / 2; ++i) times[i] = times[2 * i];
    times.resize(most_checkpoints / 2);
    stride *= 2;
  }
  times.push_back(time);
}

// Null if there are too many.
Checkpoints::Boundaries* Checkpoints::boundaries_of(Key thread, std::string_view series) {
  constexpr size_t most_series = 4096;
  std::pair key(catalog_.threads.at(thread).process, std::string(series));
  if (boundaries_.size() == most_series && !boundaries_.contains(key)) return nullptr;
  return &boundaries_[std::move(key)];
}

void Checkpoints::add(const Parcel& parcel) {
  for (const Mark& mark : parcel.marks) {
    if (mark.kind != MarkKind::frame || is_zone_chosen_) continue;
    Boundaries* frames =
        boundaries_of(mark.thread, mark.site.name.empty() ? "frame" : mark.site.name);
    if (frames != nullptr) frames->add(mark.time);
  }
  std::vector<bool> is_step;
  for (const Site& site : parcel.sites) is_step.push_back(is_called(site.name, step_zone_));
  if (std::ranges::count(is_step, true) == 0) return;
  parcel.for_each_run([&](Key thread, std::span<const Zone> zones) {
    for (const Zone& zone : zones) {
      Boundaries* steps = is_step[zone.site] ? boundaries_of(thread, step_zone_) : nullptr;
      if (steps == nullptr) continue;
      if (!zone.began_earlier) steps->add(zone.start);
      // One inside another, or beside it on another thread, is a part of that.
      steps->next_from = std::max(steps->next_from, zone.end());
    }
  });
}

// The series with the most steps.
Checkpoints::Ruler Checkpoints::by_steps(Key process) const {
  Ruler ruler;
  uint64_t most = fewest_steps;
  for (auto each = boundaries_.lower_bound({process, ""});
       each != boundaries_.end() && each->first.first == process; ++each) {
    const Boundaries& boundaries = each->second;
    if (boundaries.count <= most) continue;
    most = boundaries.count;
    ruler = {boundaries.times, each->first.second, static_cast<double>(boundaries.stride)};
  }
  return ruler;
}

const Checkpoints::Ruler& Checkpoints::of(Key process) {
  const auto [place, is_new] = rulers_.try_emplace(process);
  Ruler& ruler = place->second;
  if (!is_new) return ruler;

  // Other tools' files may not tell how long a process lived.
  const Process& own = catalog_.processes.at(process);
  const TraceInfo& trace = catalog_.info;
  const Nanos start = own.end > own.start ? std::max(own.start, trace.start) : trace.start;
  const Nanos end = own.end > own.start ? std::min(own.end, trace.end) : trace.end;
  ruler = by_steps(process);
  if (!ruler.times.empty()) {
    // Steps that were over early in a long life say nothing of the rest.
    const Nanos rest = end - ruler.times.back();
    if (is_zone_chosen_ || rest < 4 * shortest_life || rest / 2 < ruler.times.back() - start)
      return ruler;
  }
  ruler = {};
  if (end <= start || end - start < shortest_life) return ruler;
  const Nanos spacing = (end - start) / Nanos{most_checkpoints};
  for (Nanos i = 0; i < Nanos{most_checkpoints}; ++i) ruler.times.push_back(start + i * spacing);
  ruler.spacing = static_cast<double>(spacing) / 1e9;
  return ruler;
}

}  // namespace skein::questions
