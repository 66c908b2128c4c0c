#include "capture/llama/arrivals.hpp"

#include <algorithm>
#include <chrono>

namespace skein::llama {
namespace {

constexpr size_t most_waiting = 16'384;
// For the server to read the rest of a request, and for its threads to get their turn.
constexpr int64_t slack_ns = 250'000'000;

}  // namespace

int64_t now_ns() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void Arrivals::add(const Arrival& arrival) {
  if (waiting_.size() == most_waiting) waiting_.pop_front();
  waiting_.push_back(arrival);
}

void Arrivals::note_idle(int64_t from_ns, int64_t until_ns) {
  if (until_ns - from_ns > slack_ns) drop_before(until_ns - slack_ns);
}

std::optional<Arrival> Arrivals::take(uint32_t tokens, int32_t last_token, int64_t admitted_ns) {
  const auto found = std::ranges::find_if(waiting_, [&](const Arrival& each) {
    return each.tokens == tokens && each.last_token == last_token && each.queued_ns <= admitted_ns;
  });
  if (found == waiting_.end()) return std::nullopt;
  const Arrival arrival = *found;
  waiting_.erase(found);
  return arrival;
}

void Arrivals::note_served(int64_t queued_ns) {
  drop_before(queued_ns - slack_ns);
}

void Arrivals::drop_before(int64_t time_ns) {
  while (!waiting_.empty() && waiting_.front().queued_ns < time_ns) waiting_.pop_front();
}

}  // namespace skein::llama
