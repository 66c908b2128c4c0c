#include "view/answers/requests.hpp"

#include <cmath>
#include <map>

#include "questions/shared/distribution.hpp"
#include "render/json.hpp"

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

}  // namespace

std::string latencies_json(const LaneFile& file, uint64_t track) {
  uint64_t all = 0;
  const auto each_whole_request = [&](auto&& visit) {
    all = 0;
    for (const Lane& lane : file.lanes()) {
      if (lane.track != track || !lane.is(Role::requests)) continue;
      all += lane.root.count;
      file.each(lane, all_time, [&](const Item& item, ItemId /*place*/) {
        if (!item.unfinished) visit(item);
      });
    }
  };

  uint64_t count = 0;
  TimeRange starts;
  TimeRange latencies;
  questions::Distribution distribution;
  int64_t spare_values = questions::Distribution::max_exact;
  each_whole_request([&](const Item& item) {
    ++count;
    starts.include(item.start);
    latencies.include(latency_of(item));
    distribution.add(latency_of(item), spare_values);
  });

  std::array<uint64_t, histogram_bins> bins{};
  std::map<std::pair<size_t, size_t>, Item> points;
  std::array<std::multimap<Nanos, Item>, histogram_bins> slowest;
  each_whole_request([&](const Item& item) {
    const size_t row = step_of(log_of(latency_of(item)), log_of(latencies.start),
                               log_of(latencies.end), scatter_rows);
    const size_t column =
        step_of(static_cast<double>(item.start), static_cast<double>(starts.start),
                static_cast<double>(starts.end), scatter_columns);
    const size_t bin = row * histogram_bins / scatter_rows;
    ++bins[bin];
    slowest[bin].emplace(latency_of(item), item);
    if (slowest[bin].size() > listed_of_a_bin) slowest[bin].erase(slowest[bin].begin());
    Item& point = points.try_emplace({column, row}, item).first->second;
    if (latency_of(item) > latency_of(point)) point = item;
  });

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
      Arena arena;
      json.field("start", entry.second.start)
          .field("latency", latency_of(entry.second))
          .field("request", file.details(entry.second.details, arena).request);
    };
    json.rows("points", points, describe);
    json.rows("slowest", slowest, [&](const auto& bin) { json.rows("points", bin, describe); });
  });
  return json.text();
}

}  // namespace skein::view
