#include "questions/steps/figures.hpp"

#include "base/bytes.hpp"
#include "questions/shared/coverage.hpp"
#include "questions/shared/distribution.hpp"
#include "questions/steps/overrun_sample.hpp"

namespace skein::questions {
namespace {

constexpr size_t max_series = 32;
constexpr uint64_t most_typical = 50;
constexpr size_t max_threads = 64;
constexpr std::string_view optimizer_step = "Optimizer.step#";

// The end of a step, or a launch with the end of its operation.
struct PaceEvent {
  int64_t series;  // -1 for a launch
  Nanos done;
};

using Difference = StepRow::Difference;
using Differences = std::map<uint32_t, Difference>;  // by name

// Those that grew by a hundredth of the largest growth or more.
std::vector<Difference> largest_of(const Differences& all, size_t count, const Places& places) {
  const auto growth = [](const Difference& row) { return row.in_slow - row.in_typical; };
  std::vector<Difference> rows;
  for (const auto& [name, difference] : all) {
    if (growth(difference) > 0)
      rows.emplace_back(difference).name = name == 0 ? places.name_of(0) : places.names[name];
  }
  std::ranges::stable_sort(rows, std::greater(), growth);
  rows.resize(std::min(rows.size(), count));
  while (rows.size() > 1 && growth(rows.back()) < growth(rows[0]) / 100) rows.pop_back();
  return rows;
}

}  // namespace

void Steps::add(const Parcel& parcel, std::span<const History::SiteInfo> sites,
                const Names& names) {
  const auto is_step = [&](History::SiteInfo site) { return names[site.name] == zone_name_; };
  if (std::ranges::any_of(sites, is_step)) {
    parcel.for_each_run([&](Key thread, std::span<const Zone> zones) {
      Coverage steps;  // one inside another is a part of that
      for (const Zone& zone : zones) {
        if (!is_step(sites[zone.site]) || steps.add(zone.start, zone.end()) < zone.duration)
          continue;
        if (!zone.continues && !zone.unfinished)
          add(zone_name_, {thread, zone.start, zone.duration});
      }
    });
  }
  add_optimizers(parcel, sites, names);
  for (const Mark& mark : parcel.marks) {
    if (mark.kind != MarkKind::frame) continue;
    add_edge(frames_of(mark), mark.thread, mark.time, true);
  }
}

// A training loop that marks no steps still calls its optimizer once in each.
void Steps::add_optimizers(const Parcel& parcel, std::span<const History::SiteInfo> sites,
                           const Names& names) {
  const auto is_meant = [&](History::SiteInfo site) {
    return names[site.name].starts_with(optimizer_step) && names[site.name] != zone_name_;
  };
  if (std::ranges::none_of(sites, is_meant)) return;
  parcel.for_each_run([&](Key thread, std::span<const Zone> zones) {
    for (const Zone& zone : zones) {
      if (is_meant(sites[zone.site]) && !zone.continues && !zone.unfinished)
        add_edge(names[sites[zone.site].name], thread, zone.end(), false);
    }
  });
}

void Steps::add_edge(std::string_view name, Key thread, Nanos time, bool is_frame) {
  if (last_edges_.size() > 1000 * max_series) return;
  const Key process = catalog_.threads.at(thread).process;
  Nanos& last = last_edges_.try_emplace({process, std::string(name)}, time).first->second;
  if (time <= last) return;
  add(name, {thread, last, time - last, is_frame});
  last = time;
}

void Steps::add(std::string_view name, const Step& step) {
  const auto index = std::ranges::find(series_, name, &StepRow::name) - series_.begin();
  if (index == max_series) return;
  if (index == std::ssize(series_)) series_.push_back({std::string(name)});
  series_[index].all.add(step.start, step.duration);
  series_[index].span.include({step.start, step.start + step.duration});
  sorted_.add({index, step.duration}, bytes_of(step));
  if (!step.is_frame) {
    const Thread& thread = catalog_.threads.at(step.thread);
    trail_.add_step(name, {thread.process, thread.tid}, {step.start, step.start + step.duration});
  }
  if (catalog_.devices.size() == 0) return;
  ends_.add(
      {static_cast<int64_t>(catalog_.threads.at(step.thread).process), step.start + step.duration},
      bytes_of(PaceEvent{index, 0}));
}

void Steps::add(const GpuOp& op) {
  if (series_.empty() || op.launch.thread == 0) return;
  has_launches_ = true;
  ends_.add({static_cast<int64_t>(catalog_.threads.at(op.launch.thread).process), op.launch.start},
            bytes_of(PaceEvent{-1, op.end()}));
}

// A host that runs ahead ends its steps sooner than the GPU does, until the queue is full.
void Steps::measure_pace() {
  struct Pace {
    int64_t process = 0;
    Nanos sent = 0;
    Nanos done = -time_limit;
    uint64_t count = 0;
    Distribution on_host;
    Distribution on_gpu;
  };
  std::vector<Pace> paces(series_.size());
  int64_t spare_values = 100'000;
  int64_t process = 0;
  Nanos done = -time_limit;  // all that the process has launched so far
  ends_.read([&](SortKey key, std::string_view record) {
    if (std::exchange(process, key.first) != key.first) done = -time_limit;
    const auto event = ByteReader(record).plain<PaceEvent>();
    if (event.series < 0) {
      done = std::max(done, event.done);
      return;
    }
    Pace& pace = paces[event.series];
    if (pace.process == process && pace.done > -time_limit && done > pace.done) {
      ++pace.count;
      pace.on_host.add(key.second - pace.sent, spare_values);
      pace.on_gpu.add(done - pace.done, spare_values);
    }
    std::tie(pace.process, pace.sent, pace.done) = std::tie(process, key.second, done);
  });
  for (size_t i = 0; i < paces.size(); ++i) {
    if (paces[i].count == 0) continue;
    const Nanos on_host = paces[i].on_host.percentile(50);
    series_[i].gpu_p50 = paces[i].on_gpu.percentile(50);
    series_[i].is_paced_by_gpu = series_[i].gpu_p50 - on_host > on_host / 10;
    series_[i].is_even_on_gpu =
        paces[i].on_gpu.percentile(100) - series_[i].gpu_p50 <= series_[i].gpu_p50 / 2;
  }
}

std::vector<StepRow> Steps::rows(History& history) {
  if (has_launches_) measure_pace();
  uint64_t rank = 0;
  OverrunSample<Step> sample;
  std::vector<Step> typical;
  sorted_.read([&](SortKey key, std::string_view record) {
    StepRow& row = series_[key.first];
    const auto step = ByteReader(record).plain<Step>();
    const uint64_t middle = Distribution::rank_of(50, row.all.count);
    const uint64_t reach = std::min(most_typical / 2, row.all.count / 10);
    if (++rank == middle) row.p50 = step.duration;
    if (rank == Distribution::rank_of(99, row.all.count)) row.p99 = step.duration;
    if (rank > middle && step.duration - row.p50 > row.p50 / 2) {
      row.slow.add(step.start, step.duration - row.p50);
      sample.add(step, step.duration - row.p50);
    } else if (rank + reach >= middle && rank <= middle + reach) {
      typical.push_back(step);
    }
    if (rank < row.all.count) return;
    const auto example_of = [&](const Step& each) {
      return StepRow::Example{catalog_.threads.at(each.thread).tid,
                              {each.start, each.start + each.duration},
                              each.weight};
    };
    const std::vector<Step> slow = std::exchange(sample, {}).steps();
    std::ranges::transform(slow, std::back_inserter(row.slow_examples), example_of);
    std::ranges::transform(typical, std::back_inserter(row.typical_examples), example_of);
    row.differences = compare(slow, std::exchange(typical, {}), history);
    rank = 0;
  });
  for (StepRow& row : series_) {
    row.is_found = row.name.starts_with(optimizer_step) && row.name != zone_name_;
    if (row.is_found) row.landmark = std::exchange(row.name, "step");
  }
  if (!std::ranges::all_of(series_, &StepRow::is_found))
    std::erase_if(series_, std::mem_fn(&StepRow::is_found));
  return series_;
}

// Only the step's own thread accounts for its length. The others may be what that thread waits for,
// or may merely wait for it.
std::vector<Difference> Steps::compare(const std::vector<Step>& slow,
                                       const std::vector<Step>& typical, History& history) const {
  if (slow.empty()) return {};
  Differences own;
  Differences others;
  const auto add_up = [&](const std::vector<Step>& steps, Nanos Difference::*sum) {
    double weights = 0;
    for (const Step& step : steps) {
      weights += step.weight;
      const auto add_thread = [&](auto find, Key thread, Differences& to) {
        history.for_each(find, thread, step.start, step.start + step.duration, [&](auto& stay) {
          add_to(to[history.places[stay.place].name].*sum,
                 times(stay.end - stay.start, step.weight));
        });
      };
      add_thread(&History::behind, step.thread, own);
      const auto threads = history.threads_of(catalog_.threads.at(step.thread).process);
      for (const Key thread : threads.first(std::min(threads.size(), max_threads))) {
        if (thread != step.thread) add_thread(&History::at, thread, others);
      }
    }
    for (Differences* each : {&own, &others}) {
      for (auto& [name, difference] : *each) difference.*sum = times(difference.*sum, 1 / weights);
    }
  };
  add_up(slow, &Difference::in_slow);
  add_up(typical, &Difference::in_typical);

  std::erase_if(others, [&](const auto& row) { return row.first == 0 || own.contains(row.first); });
  std::vector<Difference> rows = largest_of(own, 5, history.places);
  for (const Difference& row : largest_of(others, 3, history.places))
    rows.emplace_back(row).on_other_threads = true;
  return rows;
}

}  // namespace skein::questions
