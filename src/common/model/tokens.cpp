#include "model/tokens.hpp"

#include <algorithm>

#include "model/values.hpp"

namespace skein {
namespace {

// A file may state any number, and sums must not overflow.
uint64_t count_in(Args args) {
  if (args.empty()) return 1;
  return std::clamp<int64_t>(integer_of(args, tokens_key).value_or(1), 0, UINT32_MAX);
}

}  // namespace

std::optional<uint64_t> tokens_in(const RequestActivity& activity) {
  const std::string_view name = activity.name;
  if (name != output_activity && name != prompt_activity && name != cached_activity)
    return std::nullopt;
  return count_in(activity.args);
}

std::optional<Burst> burst_of(const RequestActivity& activity, std::optional<Nanos> previous) {
  if (activity.name != output_activity) return std::nullopt;
  const uint64_t tokens = count_in(activity.args);
  if (tokens == 0) return std::nullopt;
  return Burst{activity.time, tokens,
               previous ? std::optional(activity.time - *previous) : std::nullopt,
               !activity.args.empty() && find_arg(activity.args, averaged_key) != nullptr};
}

Tokens Tokens::of(const Request& request) {
  Tokens tokens;
  std::optional<Nanos> previous;
  for (const RequestActivity& activity : request.activities) {
    if (const std::optional<Burst> burst = burst_of(activity, previous)) {
      tokens.output += burst->tokens;
      tokens.span.include(burst->time);
      TimeRange& longest = tokens.longest_gap;
      if (previous && !burst->is_averaged &&
          (longest.empty() || burst->gap > longest.end - longest.start))
        longest = {*previous, burst->time};
      previous = burst->time;
    } else if (activity.name == prompt_activity) {
      tokens.prompt = count_in(activity.args);
    } else if (activity.name == cached_activity) {
      tokens.cached = count_in(activity.args);
    } else if (activity.name == preempt_start || activity.name == preempt_end) {
      tokens.preempted.include(activity.time);
      tokens.preemptions += activity.name == preempt_start ? 1 : 0;
    }
  }
  return tokens;
}

}  // namespace skein
