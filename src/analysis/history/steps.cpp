#include "analysis/history/steps.hpp"

#include "analysis/distribution.hpp"
#include "base/bytes.hpp"

namespace skein::analysis {
namespace {

constexpr size_t max_series = 32;
constexpr uint64_t compared = 50;  // of each group
constexpr size_t max_threads = 64;

}  // namespace

void Steps::add(const Batch& batch, std::span<const History::SiteInfo> sites, const Names& names) {
  const auto is_step = [&](History::SiteInfo site) { return names[site.name] == zone_name_; };
  if (std::ranges::any_of(sites, is_step)) {
    batch.for_each_run([&](Key thread, std::span<const Zone> zones) {
      for (const Zone& zone : zones) {
        if (!zone.continues && !zone.unfinished && is_step(sites[zone.site]))
          add(zone_name_, {catalog_.threads.at(thread).process, zone.start, zone.duration});
      }
    });
  }
  for (const Mark& mark : batch.marks) {
    if (mark.kind != MarkKind::frame || last_frames_.size() > 1000 * max_series) continue;
    const Key process = catalog_.threads.at(mark.thread).process;
    Nanos& last =
        last_frames_.try_emplace({process, std::string(mark.site.name)}, mark.time).first->second;
    if (mark.time <= last) continue;
    add(mark.site.name.empty() ? "frame" : mark.site.name, {process, last, mark.time - last});
    last = mark.time;
  }
}

void Steps::add(std::string_view name, const Step& step) {
  const auto index = std::ranges::find(series_, name, &StepRow::name) - series_.begin();
  if (index == max_series) return;
  if (index == std::ssize(series_)) series_.push_back({std::string(name)});
  series_[index].all.add(step.start, step.duration);
  sorted_.add({index, step.duration}, bytes_of(step));
}

std::vector<StepRow> Steps::rows(History& history) {
  uint64_t rank = 0;
  std::deque<Step> slow;
  std::deque<Step> typical;
  sorted_.read([&](SortKey key, std::string_view record) {
    StepRow& row = series_[key.first];
    const auto step = ByteReader(record).plain<Step>();
    const uint64_t middle = Distribution::rank_of(50, row.all.count);
    const uint64_t reach = std::min(compared / 2, row.all.count / 10);
    if (++rank == middle) row.p50 = step.duration;
    if (rank == Distribution::rank_of(99, row.all.count)) row.p99 = step.duration;
    if (rank > middle && step.duration - row.p50 > row.p50 / 2) {
      row.slow.add(step.start, step.duration - row.p50);
      slow.push_back(step);
      if (slow.size() > compared) slow.pop_front();
    } else if (rank + reach >= middle && rank <= middle + reach) {
      typical.push_back(step);
    }
    if (rank < row.all.count) return;
    row.differences = compare(std::exchange(slow, {}), std::exchange(typical, {}), history);
    rank = 0;
  });
  return series_;
}

std::vector<StepRow::Difference> Steps::compare(const std::deque<Step>& slow,
                                                const std::deque<Step>& typical, History& history) {
  if (slow.empty()) return {};
  std::map<uint32_t, StepRow::Difference> by_name;
  const auto add_up = [&](const std::deque<Step>& steps, Nanos StepRow::Difference::*sum) {
    for (const Step& step : steps) {
      const std::span<const Key> threads = history.threads_of(step.process);
      for (const Key thread : threads.first(std::min(threads.size(), max_threads))) {
        history.for_each(&History::at, thread, step.start, step.start + step.duration,
                         [&](const History::Stay& stay) {
                           // Other threads are outside zones for as long as the first one takes.
                           if (stay.place != 0 || thread == threads[0])
                             add_to(by_name[history.places[stay.place].name].*sum,
                                    stay.end - stay.start);
                         });
      }
    }
    for (auto& [name, difference] : by_name) difference.*sum /= std::ssize(steps);
  };
  add_up(slow, &StepRow::Difference::in_slow);
  add_up(typical, &StepRow::Difference::in_typical);

  std::vector<StepRow::Difference> rows;
  for (auto& [name, difference] : by_name) {
    difference.name = name == 0 ? history.places.name_of(0) : history.places.names[name];
    if (difference.in_slow > difference.in_typical) rows.push_back(difference);
  }
  std::ranges::stable_sort(rows, std::greater(),
                           [](const auto& row) { return row.in_slow - row.in_typical; });
  rows.resize(std::min<size_t>(rows.size(), 5));
  return rows;
}

}  // namespace skein::analysis
