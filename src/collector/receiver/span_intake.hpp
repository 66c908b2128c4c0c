// Turns messages of spans into blocks of the trace. Any thread may use it.
#pragma once

#include <deque>
#include <mutex>

#include "collector/receiver/protocol.hpp"
#include "model/findings.hpp"
#include "model/time_range.hpp"
#include "store/compression.hpp"

namespace skein::receiver {

struct Recording {
  Nanos start = 0;
  Nanos unix_offset = 0;
  // Appends a block to the trace, or throws an Error.
  std::function<void(std::string_view block)> store;
};

struct Tally {
  uint64_t spans = 0;
  Findings findings;
};

class SpanIntake {
 public:
  // Outside these two, messages are acknowledged and not stored.
  void open(Recording recording);
  void close();
  // Spans come seconds after they have ended, so pauses have to be remembered.
  void set_paused(bool is_paused);

  // The spans are in the file once it returns `taken`, unless the trace is full or was paused.
  Verdict take(const Call& call, int64_t sender_pid);

  void count(std::string_view kind, uint64_t count, std::string_view detail);
  // Of the time since the last call.
  Tally take_tally();

 private:
  class Delivery;

  bool wait_for_turn(size_t bytes);
  void store(const Delivery& delivery);

  std::mutex decoding_;  // for one message at a time, since a decoded one can be far larger
  std::optional<Recording> recording_;
  store::Compressor compressor_;

  std::mutex mutex_;  // guards the rest, and is never held for long
  std::deque<TimeRange> pauses_;
  Nanos paid_until_ = 0;
  Tally tally_;
};

}  // namespace skein::receiver
