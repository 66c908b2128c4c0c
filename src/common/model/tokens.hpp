// What the activities of a request tell of the tokens that it generates.
#pragma once

#include "model/requests.hpp"
#include "model/time_range.hpp"

namespace skein {

// Each of these three counts one token, unless its argument `tokens_key` has another number.
constexpr std::string_view prompt_activity = "PROMPT_TOKENS";
constexpr std::string_view cached_activity = "CACHED_TOKENS";
constexpr std::string_view output_activity = "OUTPUT_TOKENS";
constexpr std::string_view tokens_key = "tokens";
// An argument of the output, from a format that has only totals: the tokens came at unknown times
// since those before them.
constexpr std::string_view averaged_key = "averaged";

constexpr std::string_view preempt_start = "PREEMPT_START";
constexpr std::string_view preempt_end = "PREEMPT_END";

// None for an activity that counts no tokens.
std::optional<uint64_t> tokens_in(const RequestActivity& activity);

// Tokens of the output that came together.
struct Burst {
  Nanos time;
  uint64_t tokens;
  std::optional<Nanos> gap;  // since the burst before
  bool is_averaged;
};

// None unless it is of the output.
std::optional<Burst> burst_of(const RequestActivity& activity, std::optional<Nanos> previous);

void for_each_burst(const Request& request, auto&& visit) {
  std::optional<Nanos> previous;
  for (const RequestActivity& activity : request.activities) {
    if (const std::optional<Burst> burst = burst_of(activity, previous)) {
      previous = burst->time;
      visit(*burst);
    }
  }
}

struct Tokens {
  static Tokens of(const Request& request);

  std::optional<uint64_t> prompt;
  std::optional<uint64_t> cached;
  uint64_t output = 0;
  TimeRange span;         // from the first token of the output to the last
  TimeRange longest_gap;  // empty if the times of the tokens are not known
  TimeRange preempted;    // from the start of the first preemption to the end of the last
  uint64_t preemptions = 0;

  [[nodiscard]] bool generates() const { return prompt || output > 0; }
};

}  // namespace skein
