// The requests that wait for a slot. The server's queue is hidden from us, but a prompt is
// tokenized just before it enters that, and is known again by its tokens when a slot takes it up.
// Those tokens stay in the process.
#pragma once

#include <skein/request.hpp>

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <vector>

namespace skein::llama {

// Of CLOCK_MONOTONIC.
int64_t now_ns();

struct Arrival {
  // Begins its request.
  void report(const std::string& model);

  std::vector<int32_t> tokens;
  int64_t received_ns = 0;
  int64_t queued_ns = 0;
  RequestTrace request;
  size_t overtaken = 0;  // by so many later ones
};

// Some never get a slot: the server refuses them, or their clients leave. That is seen only later,
// and not when it happened, so they end as cancelled at the moment at which they queued.
class Arrivals {
 public:
  void add(Arrival arrival);
  // The server had nothing to do between these times, so nothing can have been waiting.
  void note_idle(int64_t from_ns, int64_t until_ns);
  // The oldest that has these tokens at that position, as the queue is served in order.
  std::optional<Arrival> take(std::span<const int32_t> tokens, int32_t position,
                              int64_t admitted_ns, size_t slots);
  void drop_all();

 private:
  void drop_oldest();

  std::deque<Arrival> waiting_;
  size_t tokens_ = 0;
};

}  // namespace skein::llama
