#include "questions/requests/latencies.hpp"

#include <algorithm>
#include <utility>

#include "base/bytes.hpp"
#include "questions/shared/by_name.hpp"

namespace skein::questions {
namespace {

Measure& measure_at(ModelRow& row, size_t index) {
  return index < phase_count ? row.phases[index] : row.gpu;
}

}  // namespace

Latencies::Group& Latencies::group_of(const Request& request, const Phases& phases) {
  ModelKey key = {std::string(request.model), request.version, phases.protocol};
  if (groups_.size() >= max_models && !groups_.contains(key)) key = {std::string(other_names)};
  const auto [place, is_new] = groups_.try_emplace(key);
  if (is_new) {
    place->second.row.key = key;
    place->second.index = static_cast<int64_t>(groups_.size()) - 1;
  }
  return place->second;
}

void Latencies::add(const Request& request, const Phases& phases) {
  Group& group = group_of(request, phases);
  if (phases.tokens.generates()) group.generation.add(request, phases.tokens, spare_values_);
  if (!request.is_whole()) {
    ++(request.cancelled ? group.row.cancelled : group.row.incomplete);
    // These are whole even so, and a snapshot is often taken for just such a request.
    for (const Phase phase : {Phase::longest_stall, Phase::held_up}) {
      if (const std::optional<Nanos> length = phases[phase])
        group.measures.at(static_cast<size_t>(phase)).add(*length, spare_values_);
    }
    return;
  }
  ++group.row.count;
  backwards_ += phases.runs_backwards ? 1 : 0;
  Lengths lengths{};
  for (size_t i = 0; i < lengths.size(); ++i) {
    const std::optional<Nanos> length =
        i < phase_count ? phases[static_cast<Phase>(i)] : request.gpu;
    if (length) group.measures[i].add(lengths[i] = *length, spare_values_);
  }
  by_latency_.add({group.index, phases.latency()}, bytes_of(lengths));
  add_responses(group, request);
}

void Latencies::add_responses(Group& group, const Request& request) {
  std::optional<Nanos> previous;
  for (const RequestActivity& activity : request.activities) {
    if (activity.name != response_activity) continue;
    if (previous) group.between_responses.add(activity.time - *previous, spare_values_);
    previous = activity.time;
  }
}

std::vector<ModelRow> Latencies::rows(Findings& findings) {
  std::vector<ModelRow> rows(groups_.size());
  for (auto& [key, group] : groups_) {
    ModelRow& row = rows[group.index] = group.row;
    for (size_t i = 0; i < group.measures.size(); ++i)
      measure_at(row, i).spread = group.measures[i].spread();
    row.between_responses = group.between_responses.spread();
    row.generation = group.generation.finish();
  }
  compare_slowest(rows);
  std::ranges::stable_sort(rows, std::greater(), [](const ModelRow& row) {
    return row[Phase::latency].spread.mean * static_cast<double>(row.count);
  });
  findings.derive("phase_runs_backwards", backwards_,
                  "Requests have a phase that ends before it begins, which is left out; report all "
                  "their times by one clock.");
  findings.derive("too_many_names", groups_.size() > max_models ? 1 : 0,
                  "Past 1,000 models and versions, the rest share the row (other names).");
  return rows;
}

void Latencies::compare_slowest(std::vector<ModelRow>& rows) {
  int64_t current = -1;
  uint64_t rank = 0;
  by_latency_.drain([&](int64_t index, std::string_view record) {
    rank = std::exchange(current, index) == index ? rank + 1 : 0;
    ModelRow& row = rows[index];
    const uint64_t middle_count = (row.count + 9) / 10;
    const uint64_t middle_start = (row.count - middle_count) / 2;
    const auto lengths = ByteReader(record).plain<Lengths>();
    for (size_t i = 0; i < lengths.size(); ++i) {
      const auto length = static_cast<double>(lengths[i]);
      Measure& measure = measure_at(row, i);
      if (rank >= row.count - row.slowest_count())
        measure.in_slowest += length / static_cast<double>(row.slowest_count());
      if (rank >= middle_start && rank < middle_start + middle_count)
        measure.in_middle += length / static_cast<double>(middle_count);
    }
  });
}

}  // namespace skein::questions
