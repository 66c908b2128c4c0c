// When a request reached the server. Its queue is hidden from us, but each prompt is tokenized just
// before it enters that, and is known again later by its length and its last token.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>

namespace skein::llama {

// Of CLOCK_MONOTONIC.
int64_t now_ns();

struct Arrival {
  uint32_t tokens;
  int32_t last_token;
  int64_t received_ns;
  int64_t queued_ns;
};

// The server also tokenizes other texts, and prompts that it never serves. Those must not be taken
// for a later prompt that is like them, or that would seem to have queued all the while.
class Arrivals {
 public:
  void add(const Arrival& arrival);
  // The server had nothing to do between these times, so nothing can have been waiting.
  void note_idle(int64_t from_ns, int64_t until_ns);
  // The oldest such, as the queue is served in order.
  std::optional<Arrival> take(uint32_t tokens, int32_t last_token, int64_t admitted_ns);
  // Every request that had queued by then has been taken.
  void note_served(int64_t queued_ns);

 private:
  void drop_before(int64_t time_ns);

  std::deque<Arrival> waiting_;
};

}  // namespace skein::llama
