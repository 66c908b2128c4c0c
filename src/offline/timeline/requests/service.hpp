// Adds up what batches do for each request, and what they keep it waiting. A request has a batch
// for each of its tokens, so the sums stay in memory while it is in flight.
#pragma once

#include <array>
#include <deque>
#include <unordered_map>

#include "timeline/requests/roster.hpp"
#include "timeline/requests/sorted.hpp"

namespace skein::timeline {

// Of one request, or a part of that.
struct Service {
  EventId request = 0;
  uint64_t batches = 0;
  Nanos gpu = 0;
  Nanos cpu = 0;
  Nanos held_up = 0;
  Holder held_by;
};

class Services {
 public:
  // In order of start, and with its members complete. `requests` has an entry for each of them.
  void add(const RequestBatch& batch, std::span<const Roster::Entry> requests);
  // Of all batches so far, or 0 if it has not been in any lately.
  [[nodiscard]] uint64_t batches_of(EventId request) const;
  // In no order.
  void drain(const std::function<void(const Service&)>& receive);

 private:
  // The steps that one thread runs, one after another. Only those can hold each other up.
  struct Engine {
    Nanos busy_until = -time_limit;
    std::optional<Nanos> decode_step;  // the usual length of one without a prompt
    // What the prompts have cost those who were decoding: the latest, and all so far.
    std::deque<Holder> prompts;
    uint64_t prompt_count = 0;
    Nanos prompt_time = 0;

    void add(const RequestBatch& step, std::span<const Roster::Entry> requests);
  };

  struct Open {
    Service service;
    Nanos request_end = 0;
    Key engine = 0;  // of its first step. With tensor parallelism, other workers repeat each step
    // As its last step there ended.
    Nanos served_until = 0;
    uint64_t prompts_seen = 0;
    Nanos prompt_time_seen = 0;
    std::array<Holder, 4> holders;  // the largest so far

    void charge_prompts(const Engine& from);
  };

  void close_old(Nanos now);
  void close(Open& open);

  std::unordered_map<Key, Engine> engines_;
  std::unordered_map<EventId, Open> open_;
  size_t tidy_at_ = 0;  // so many open ones
  Sorted<Service> closed_;
};

}  // namespace skein::timeline
