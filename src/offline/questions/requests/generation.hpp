// The figures of requests that generate tokens: how many and how fast, and the load over time.
#pragma once

#include <array>
#include <vector>

#include "model/phases.hpp"
#include "questions/shared/spread.hpp"

namespace skein::questions {

// The phases in which such a request waits for others.
constexpr std::array<Phase, 3> delays = {Phase::queue, Phase::preempted, Phase::held_up};
// From here on a user notices one.
constexpr Nanos noticeable_delay = 100'000'000;

Nanos delay_of(const Phases& phases);
Phase largest_delay(const Phases& phases);

// The time in which there was any request.
struct InFlight {
  Nanos time = 0;
  Nanos until = -time_limit;

  // In order of start.
  void add(const Request& request);
};

// Of all requests to a model that generate, whole or not, since their tokens were made all the
// same.
struct Generation {
  uint64_t requests = 0;
  uint64_t prompts = 0;  // of those requests, the ones whose prompt is counted
  uint64_t prompt_tokens = 0;
  uint64_t cached_tokens = 0;
  uint64_t output_tokens = 0;
  uint64_t preemptions = 0;
  uint64_t stalled = 0;  // requests that one other's prompt held up noticeably
  Nanos in_flight = 0;
  Nanos gpu = 0;
  Nanos cpu = 0;
  Spread between_tokens;
  bool is_averaged = false;  // some requests tell only the mean of those times
  bool is_sampled = false;   // its steps also served others, so its rates are not known

  [[nodiscard]] double tokens_a_second() const;
  // That time, for a thousand tokens of output.
  [[nodiscard]] Nanos for_a_thousand(Nanos time) const;
};

class GenerationBuilder {
 public:
  // In order of start.
  void add(const Request& request, const Tokens& tokens, int64_t& spare_values);
  Generation finish();

 private:
  Generation sums_;
  SpreadBuilder between_tokens_;
  InFlight in_flight_;
};

struct LoadRow {
  Nanos start = 0;
  Nanos length = 0;
  double output_tokens = 0;
  double queued_ns = 0;  // summed over the requests
  double step_ns = 0;
  double member_ns = 0;  // each step's time, times its size
  uint64_t largest_step = 0;

  void operator+=(const LoadRow& next);
  [[nodiscard]] double mean_step() const { return step_ns > 0 ? member_ns / step_ns : 0; }
};

// Equal intervals from the first request on. When they do not reach far enough, pairs of them
// merge.
class LoadBuilder {
 public:
  // In order of start, and before any step.
  void add(const Request& request);
  void add(const RequestBatch& step);
  [[nodiscard]] std::vector<LoadRow> finish() const;

 private:
  // Calls add(row, its share of the range) for each row that the range touches.
  void spread(TimeRange range, auto&& add);
  void reach(Nanos time);

  std::array<LoadRow, 12> rows_;
  TimeRange extent_;
  Nanos width_ = 1'000'000;
};

}  // namespace skein::questions
