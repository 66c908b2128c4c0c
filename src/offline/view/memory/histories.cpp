#include "view/memory/histories.hpp"

#include <numeric>

#include "questions/memory/figures.hpp"
#include "questions/shared/own_code.hpp"

namespace skein::view {
namespace {

uint64_t change_by(const Entry& entry) {
  return (entry.flags & Entry::is_free) != 0 ? -entry.bytes : entry.bytes;
}

}  // namespace

Histories::Histories(LedgerContents& contents, std::vector<PoolPeak> peaks)
    : contents_(contents), by_origin_(contents.origins.size()) {
  constexpr size_t most_pools = 24;
  const Catalog& catalog = contents.catalog;
  contents.pool_count = peaks.size();
  std::ranges::stable_sort(peaks, std::greater(), &PoolPeak::bytes);
  peaks.resize(std::min(peaks.size(), most_pools));
  for (const PoolPeak& peak : peaks) {
    contents.pools.push_back({std::string(peak.pool), peak.process, peak.bytes,
                              std::max<Nanos>(peak.time - catalog.info.start, 0)});
  }
  for (PoolHistory& pool : contents.pools)
    charts_.insert(charts_.end(), {{&pool.by_function}, {&pool.by_zone}});

  for (size_t i = 0; i < by_origin_.size(); ++i) {
    const Origin& origin = contents.origins[i];
    const Key process = catalog.threads.at(origin.thread).process;
    const auto pool = std::ranges::find_if(contents.pools, [&](const PoolHistory& each) {
      return each.process == process && each.pool == origin.pool;
    });
    if (pool == contents.pools.end()) continue;
    Chart* chart = &charts_[2 * (pool - contents.pools.begin())];
    const std::string_view function =
        origin.stack == StackId{} ? "(no stack)"
                                  : questions::allocating_function(catalog.code, origin.stack);
    const std::string_view zone = origin.zone.empty() ? "(no zone)" : std::string_view(origin.zone);
    by_origin_[i] = {{chart, &chart->shares[function]}, {chart + 1, &chart[1].shares[zone]}};
  }
}

void Histories::measure(const Entry& entry) {
  for (const auto& [chart, share] : by_origin_[entry.origin]) {
    share->level = static_cast<int64_t>(share->level + change_by(entry));
    share->highest = std::max(share->highest, share->level);
  }
}

void Histories::choose() {
  for (Chart& chart : charts_) {
    std::vector<std::pair<std::string_view, Share*>> ranked;
    ranked.reserve(chart.shares.size());
    for (auto& [name, share] : chart.shares) ranked.emplace_back(name, &share);
    std::ranges::stable_sort(ranked, std::greater(),
                             [](auto& each) { return each.second->highest; });
    const bool is_by_function = (&chart - charts_.data()) % 2 == 0;
    std::vector<std::string>& names = chart.strata->names;
    for (const auto& [name, share] : ranked) {
      if (names.size() == Strata::most_names) names.emplace_back("(others)");
      if (names.size() < Strata::most_names)
        names.push_back(is_by_function ? questions::brief_function(name) : std::string(name));
      share->stratum = names.size() - 1;
    }
    chart.levels.resize(names.size());
    chart.strata->fullest = chart.levels;
    chart.strata->moments.push_back(-1);
  }
}

size_t Histories::column_of(Nanos time) const {
  const TraceInfo& info = contents_.catalog.info;
  const double share = static_cast<double>(time) / static_cast<double>(info.end - info.start + 1);
  return static_cast<size_t>(std::min(share, 1.0) * Strata::columns);
}

// Of all that happens in one nanosecond only the outcome is drawn, since its order is not known.
void Histories::draw(const Entry& entry) {
  const size_t column = column_of(entry.time);
  if (column == Strata::columns) return;
  for (const auto& [chart, share] : by_origin_[entry.origin]) {
    if (chart->time != entry.time) chart->note_levels();
    chart->time = entry.time;
    chart->move_to(column);
    chart->levels[share->stratum] += change_by(entry);
  }
}

void Histories::finish() {
  for (Chart& chart : charts_) {
    if (chart.levels.empty()) continue;
    chart.note_levels();
    chart.move_to(Strata::columns - 1);
  }
}

void Histories::Chart::note_levels() {
  const uint64_t total = std::accumulate(levels.begin(), levels.end(), uint64_t{0});
  if (total <= fullest) return;
  fullest = total;
  strata->moments.back() = time;
  std::ranges::copy(levels, strata->fullest.end() - std::ssize(levels));
}

void Histories::Chart::move_to(size_t column) {
  while (strata->fullest.size() <= column * levels.size()) {
    strata->fullest.insert(strata->fullest.end(), levels.begin(), levels.end());
    strata->moments.push_back(-1);
    fullest = std::accumulate(levels.begin(), levels.end(), uint64_t{0});
  }
}

}  // namespace skein::view
