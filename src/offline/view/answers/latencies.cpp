// Of the requests that would lie on one spot of the scatter, it has the slowest.
#include <cmath>
#include <map>

#include "questions/shared/distribution.hpp"
#include "view/answers/answers.hpp"
#include "view/lanes/records.hpp"

namespace skein::view {
namespace {

constexpr size_t histogram_bins = 40;
constexpr size_t scatter_rows = 2 * histogram_bins;
constexpr size_t scatter_columns = 200;
constexpr size_t listed_of_a_bin = 12;

// Which of so many equal steps from low to high.
size_t step_of(double value, double low, double high, size_t steps) {
  if (high <= low) return 0;
  return std::min(static_cast<size_t>((value - low) / (high - low) * static_cast<double>(steps)),
                  steps - 1);
}

Nanos latency_of(const Item& request) {
  return std::max<Nanos>(static_cast<Nanos>(request.extra), 1);
}

double log_of(Nanos time) {
  return std::log(static_cast<double>(time));
}

// Returns how many there are, with those that are not whole.
uint64_t each_whole_request(const LaneFile& file, uint64_t track, auto&& visit) {
  uint64_t all = 0;
  for (const Lane* lane : file.lanes_of(EventKind::requests)) {
    if (lane->track != track) continue;
    all += lane->root.count;
    file.each(*lane, all_time, [&](const Item& item, ItemId /*place*/) {
      if (!item.unfinished) visit(item);
    });
  }
  return all;
}

// Keeps so many of the slowest, with the slowest last.
void keep_if_slow(std::multimap<Nanos, Item>& slowest, const Item& request, size_t most) {
  if (slowest.size() == most && latency_of(request) < slowest.begin()->first) return;
  slowest.emplace(latency_of(request), request);
  if (slowest.size() > most) slowest.erase(slowest.begin());
}

}  // namespace

std::vector<std::string> slowest_requests(const LaneFile& file, uint64_t track, size_t most) {
  std::multimap<Nanos, Item> slowest;
  each_whole_request(file, track, [&](const Item& item) { keep_if_slow(slowest, item, most); });
  Records records(file);
  std::vector<std::string> keys;
  for (const auto& [latency, item] : slowest)
    keys.emplace(keys.begin(), records.details(item.details).request);
  return keys;
}

std::string latencies_json(const Asking& ask) {
  const LaneFile& file = ask.file;
  const auto track = static_cast<uint64_t>(ask.number("track", 0));
  uint64_t count = 0;
  TimeRange starts;
  TimeRange latencies;
  questions::Distribution distribution;
  int64_t spare_values = questions::Distribution::max_exact;
  const uint64_t all = each_whole_request(file, track, [&](const Item& item) {
    ++count;
    starts.include(item.start);
    latencies.include(latency_of(item));
    distribution.add(latency_of(item), spare_values);
  });

  std::array<uint64_t, histogram_bins> bins{};
  std::map<std::pair<size_t, size_t>, Item> points;
  std::array<std::multimap<Nanos, Item>, histogram_bins> slowest;
  each_whole_request(file, track, [&](const Item& item) {
    const size_t row = step_of(log_of(latency_of(item)), log_of(latencies.start),
                               log_of(latencies.end), scatter_rows);
    const size_t column =
        step_of(static_cast<double>(item.start), static_cast<double>(starts.start),
                static_cast<double>(starts.end), scatter_columns);
    const size_t bin = row * histogram_bins / scatter_rows;
    ++bins[bin];
    keep_if_slow(slowest[bin], item, listed_of_a_bin);
    Item& point = points.try_emplace({column, row}, item).first->second;
    if (latency_of(item) > latency_of(point)) point = item;
  });

  Records records(file);
  render::Json json;
  json.object([&] {
    json.field("count", count).field("unfinished", all - count);
    json.field("low", count == 0 ? 0 : latencies.start)
        .field("high", count == 0 ? 0 : latencies.end)
        .field("p50", count == 0 ? 0 : distribution.percentile(50))
        .field("p99", count == 0 ? 0 : distribution.percentile(99));
    json.key("bins").array([&] {
      for (const uint64_t bin : bins) json.value(bin);
    });
    const auto describe = [&](const auto& entry) {
      json.field("start", entry.second.start)
          .field("latency", latency_of(entry.second))
          .field("request", records.details(entry.second.details).request);
    };
    json.rows("points", points, describe);
    json.rows("slowest", slowest, [&](const auto& bin) { json.rows("points", bin, describe); });
  });
  return json.text();
}

}  // namespace skein::view
