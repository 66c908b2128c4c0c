// Small traces with requests, and ways to question them.
#pragma once

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "formats/judges.hpp"
#include "support/scratch.hpp"
#include "support/sketch.hpp"

namespace skein::test {

constexpr Nanos ms = 1'000'000;

struct Scene : Sketch {
  using Timestamps = std::vector<std::pair<std::string_view, Nanos>>;
  using Members = std::vector<std::pair<EventId, uint64_t>>;  // with their weights

  // Requests are numbered from 1.
  EventId request(std::string_view model, const Timestamps& timestamps, EventId parent = 0);
  // One that is queued from its start until it computes, and ends with that.
  EventId request(std::string_view model, Nanos start, Nanos compute, Nanos end,
                  EventId parent = 0);
  void cancel(EventId request);
  EventId request_batch(std::string_view name, Nanos time, const Members& members);
  // A batch that is entered at `start`, and launches one kernel of its name.
  void serve(std::string_view name, const Members& members, Nanos start, Nanos end, Key thread = 1);

  std::map<EventId, uint64_t> numbers;
};

// Requests of two models in an ensemble, with a batch that they share and a cancelled one.
Scene ensemble_scene();

// "3 model v1 'caller' <2 cancelled: QUEUE_START COMPUTE_START", by number. With times, each
// activity has "@" and its time.
Words request_lines(const Trace& trace, bool with_times = false);
// By number.
std::map<uint64_t, Nanos> gpu_times(const Trace& trace);

// What `skein report` prints. It must succeed.
std::string report_text(const Words& arguments);
nlohmann::json report_json(const Words& arguments);
// With each run of white space as one space.
std::string unwrapped(const std::string& text);

}  // namespace skein::test
