#include "capture/llama/arrivals.hpp"

#include <algorithm>
#include <chrono>

namespace skein::llama {

int64_t now_ns() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void Arrival::report(const std::string& model) {
  request = RequestTrace::begin(model.c_str(), -1);
  SKEIN_ACTIVITY_AT(request, SKEIN_REQUEST_START, received_ns);
  if (queued_ns != 0) SKEIN_ACTIVITY_AT(request, SKEIN_QUEUE_START, queued_ns);
  if (!tokens.empty()) {
    skein_request_report_tokens_at(request.get(), SKEIN_PROMPT_TOKENS,
                                   static_cast<uint32_t>(tokens.size()), queued_ns);
  }
}

void Arrivals::add(Arrival arrival) {
  constexpr size_t most_tokens = size_t{16} << 20;
  constexpr size_t most_waiting = 65'536;
  tokens_ += arrival.tokens.size();
  waiting_.push_back(std::move(arrival));
  while (tokens_ > most_tokens || waiting_.size() > most_waiting) drop_oldest();
}

void Arrivals::note_idle(int64_t from_ns, int64_t until_ns) {
  // For the server's thread to get its turn, and to load a prompt's cache.
  constexpr int64_t slack_ns = 2'000'000'000;
  while (until_ns - from_ns > slack_ns && !waiting_.empty() &&
         until_ns - waiting_.front().queued_ns > slack_ns)
    drop_oldest();
}

std::optional<Arrival> Arrivals::take(std::span<const int32_t> tokens, int32_t position,
                                      int64_t admitted_ns, size_t slots) {
  const auto found = std::ranges::find_if(waiting_, [&](const Arrival& each) {
    return each.queued_ns <= admitted_ns && position >= 0 &&
           position + tokens.size() <= each.tokens.size() &&
           std::ranges::equal(tokens, std::span(each.tokens).subspan(position, tokens.size()));
  });
  if (found == waiting_.end()) return std::nullopt;
  for (Arrival& older : std::ranges::subrange(waiting_.begin(), found)) ++older.overtaken;
  Arrival arrival = std::move(*found);
  waiting_.erase(found);
  tokens_ -= arrival.tokens.size();
  // Slots take their prompts up in their own order, so a few may overtake.
  while (!waiting_.empty() && waiting_.front().overtaken > 8 * slots) drop_oldest();
  return arrival;
}

void Arrivals::drop_all() {
  while (!waiting_.empty()) drop_oldest();
}

void Arrivals::drop_oldest() {
  const Arrival& oldest = waiting_.front();
  oldest.request.cancel();
  SKEIN_ACTIVITY_AT(oldest.request, SKEIN_REQUEST_END, oldest.queued_ns);
  tokens_ -= oldest.tokens.size();
  waiting_.pop_front();
}

}  // namespace skein::llama
