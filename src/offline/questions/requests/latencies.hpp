// How long the requests of each model take, phase by phase, and how the slowest differ.
#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "base/spill_sort.hpp"
#include "model/findings.hpp"
#include "questions/requests/generation.hpp"

namespace skein::questions {

struct Measure {
  Spread spread;
  // Means of two groups of requests, which are chosen by latency.
  double in_slowest = 0;  // the slowest 1%
  double in_middle = 0;   // the 10% around the median

  [[nodiscard]] double difference() const { return in_slowest - in_middle; }
};

struct ModelKey {
  std::string model;
  int64_t version = -1;
  std::string_view protocol;

  auto operator<=>(const ModelKey&) const = default;
};

struct ModelRow {
  // With fewer requests, under ten are beyond the 99th percentile.
  static constexpr uint64_t enough_for_a_tail = 1000;

  ModelKey key;
  uint64_t count = 0;  // of whole requests; the measures are of those alone
  uint64_t cancelled = 0;
  uint64_t incomplete = 0;  // unfinished, or cut
  std::array<Measure, phase_count> phases;
  Measure gpu;
  Spread between_responses;
  Generation generation;

  [[nodiscard]] const Measure& operator[](Phase phase) const {
    return phases[static_cast<size_t>(phase)];
  }
  [[nodiscard]] bool generates() const { return generation.requests > 0; }
  // These add up to the latency. A model may also have requests that generate nothing.
  [[nodiscard]] std::span<const Phase> parts() const {
    if (generates() && generation.requests == count + cancelled + incomplete)
      return generating_parts;
    return latency_parts;
  }
  // The part of the latency in which the slowest differ most.
  [[nodiscard]] Phase tail_phase() const {
    return std::ranges::max(parts(), {}, [&](Phase part) { return (*this)[part].difference(); });
  }
  [[nodiscard]] uint64_t slowest_count() const { return (count + 99) / 100; }
  [[nodiscard]] bool has_few_samples() const { return count < enough_for_a_tail; }
};

class Latencies {
 public:
  static constexpr size_t max_models = 1000;

  void add(const Request& request, const Phases& phases);
  // Those that take the most time come first.
  std::vector<ModelRow> rows(Findings& findings);

 private:
  using Lengths = std::array<Nanos, phase_count + 1>;  // the last is GPU time

  struct Group {
    ModelRow row;
    int64_t index = 0;
    std::array<SpreadBuilder, phase_count + 1> measures;
    SpreadBuilder between_responses;
    GenerationBuilder generation;
  };

  Group& group_of(const Request& request, const Phases& phases);
  void add_responses(Group& group, const Request& request);
  void compare_slowest(std::vector<ModelRow>& rows);

  std::map<ModelKey, Group> groups_;
  SpillSort by_latency_{size_t{4} << 20};
  int64_t spare_values_ = 1'000'000;
  uint64_t backwards_ = 0;
};

}  // namespace skein::questions
