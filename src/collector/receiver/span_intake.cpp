#include "collector/receiver/span_intake.hpp"

#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

#include "base/bytes.hpp"
#include "base/error.hpp"
#include "collector/receiver/content.hpp"
#include "formats/otlp/received.hpp"
#include "model/values.hpp"

namespace skein::receiver {
namespace {

constexpr Nanos one_second = 1'000'000'000;

template <class Clock = std::chrono::steady_clock>
Nanos now_on() {
  return std::chrono::nanoseconds(Clock::now().time_since_epoch()).count();
}

// A thread that is preempted between the two clocks would see a step that never was.
Nanos present_unix_offset() {
  constexpr Nanos longest_reading = 1'000'000;
  while (true) {
    const Nanos before = now_on();
    const Nanos date = now_on<std::chrono::system_clock>();
    if (now_on() - before < longest_reading) return date - before;
  }
}

// Of the rate that is allowed.
Nanos cost_of(size_t bytes) {
  constexpr Nanos bytes_a_second = 64 << 20;
  return static_cast<Nanos>(bytes) * one_second / bytes_a_second;
}

// The reader of files mends and skips what it can. Here any such trouble refuses the message.
void decode_json(std::string_view message, const otlp::Receiver& receiver) {
  const size_t first = message.find_first_not_of(" \t\r\n");
  if (first == std::string_view::npos || message[first] != '{') throw Malformed("not an object");
  const Input input = {.path = "a message",
                       .file = File(memfd_create("message", MFD_CLOEXEC), "a message"),
                       .progress = [](double /*done*/) {}};
  input.file.write(message);
  Findings findings;
  otlp::json_encoding.decode(input, findings, receiver);
  if (!findings.all().empty()) throw Malformed("not JSON");
}

}  // namespace

// What is to be kept of one message.
class SpanIntake::Delivery {
 public:
  Delivery(const Recording& recording, std::deque<TimeRange> pauses, int64_t sender_pid)
      : pauses_(std::move(pauses)),
        sender_pid_(sender_pid),
        trace_offset_(recording.unix_offset),
        plausible_{recording.start - 60 * one_second, now_on() + 60 * one_second} {
    // The wall clock may have been set since the recording began. Less than this is jitter.
    constexpr Nanos least_step = 10'000'000;
    const Nanos present = present_unix_offset();
    if (std::abs(present - trace_offset_) > least_step) step_ = present - trace_offset_;
  }

  void set_resource(Args attributes) {
    end_group();
    service_ = harmless(text_of(attributes, otlp::key::service), arena_);
    pid_ = otlp::pid_of(attributes);
    if (pid_ == 0) pid_ = sender_pid_;
  }

  void add(const otlp::Span& given) {
    const std::optional<Nanos> end = time_of(given.end);
    if (!end || !time_of(given.start)) return void(++untimely);
    const auto has_end = [&](TimeRange pause) { return *end >= pause.start && *end <= pause.end; };
    if (std::ranges::any_of(pauses_, has_end)) return;
    otlp::Span span = without_content(given, arena_);
    span.start -= step_;
    span.end -= step_;
    untimely += std::erase_if(span.events, [&](const auto& event) { return !time_of(event.time); });
    for (otlp::SpanEvent& event : span.events) event.time -= step_;
    otlp::protobuf_encoding.append_span(group_, span);
    ++spans;
    arena_.clear();
    if (message.size() + group_.size() > otlp::largest_span_block - largest_message / 2)
      throw std::length_error("too many spans");
  }

  void end_group() {
    if (group_.empty()) return;
    const std::array<Arg, 2> resource = {{{otlp::key::service, service_}, {otlp::key::pid, pid_}}};
    message += otlp::protobuf_encoding.group(resource, std::exchange(group_, {}));
  }

  std::string message;
  uint64_t spans = 0;
  uint64_t untimely = 0;

 private:
  // None for a date that would stretch the trace far beyond the recording.
  [[nodiscard]] std::optional<Nanos> time_of(uint64_t date) const {
    if (date >= time_limit) return std::nullopt;
    const Nanos time = static_cast<Nanos>(date) - step_ - trace_offset_;
    return time >= plausible_.start && time <= plausible_.end ? std::optional(time) : std::nullopt;
  }

  std::deque<TimeRange> pauses_;
  int64_t sender_pid_;
  Nanos trace_offset_;
  TimeRange plausible_;
  Nanos step_ = 0;
  std::string service_;
  int64_t pid_ = 0;
  std::string group_;
  Arena arena_;
};

void SpanIntake::open(Recording recording) {
  const std::scoped_lock lock(decoding_);
  recording_ = std::move(recording);
}

void SpanIntake::close() {
  const std::scoped_lock lock(decoding_);
  recording_.reset();
}

void SpanIntake::set_paused(bool is_paused) {
  constexpr size_t most_pauses = 64;
  const std::scoped_lock lock(mutex_);
  const bool was_paused = !pauses_.empty() && pauses_.back().end == time_limit;
  if (is_paused && !was_paused) pauses_.push_back({now_on(), time_limit});
  if (!is_paused && was_paused) pauses_.back().end = now_on();
  if (pauses_.size() > most_pauses) pauses_.pop_front();
}

Verdict SpanIntake::take(const Call& call, int64_t sender_pid) {
  if (!wait_for_turn(call.body.bytes().size())) return Verdict::busy;
  const std::scoped_lock lock(decoding_);
  if (!recording_) return Verdict::taken;
  std::string message;
  const Verdict verdict = unpack(call, message);
  std::unique_lock brief(mutex_);
  paid_until_ += cost_of(message.size() - std::min(message.size(), call.body.bytes().size()));
  Delivery delivery(*recording_, pauses_, sender_pid);
  brief.unlock();
  if (verdict != Verdict::taken) return verdict;

  const otlp::Receiver receiver = {[&](Args attributes) { delivery.set_resource(attributes); },
                                   [&](const otlp::Span& span) { delivery.add(span); }};
  try {
    is_json(call) ? decode_json(message, receiver) : otlp::decode_message(message, receiver);
  } catch (const std::length_error&) {
    return Verdict::too_large;
  } catch (const std::runtime_error&) {
    return Verdict::malformed;
  }
  delivery.end_group();
  store(delivery);
  return Verdict::taken;
}

// A sender that is a little too fast is slowed down, which disturbs it less than a refusal.
bool SpanIntake::wait_for_turn(size_t bytes) {
  constexpr size_t least_bytes = size_t{16} << 10;
  constexpr Nanos burst = 2 * one_second;
  std::unique_lock lock(mutex_);
  const Nanos now = now_on();
  const Nanos wait = paid_until_ - now;
  if (wait > one_second) return false;
  paid_until_ = std::max(paid_until_, now - burst) + cost_of(std::max(bytes, least_bytes));
  lock.unlock();
  if (wait > 0) std::this_thread::sleep_for(std::chrono::nanoseconds(wait));
  return true;
}

void SpanIntake::store(const Delivery& delivery) {
  count("bad_time", delivery.untimely,
        "Spans or their events lie more than a minute outside the recording, and were left out.");
  if (delivery.spans == 0 || !recording_) return;
  try {
    recording_->store(otlp::span_block(delivery.message, now_on(), compressor_));
  } catch (const Error& error) {
    return count("not_stored", delivery.spans,
                 fmt::format("Spans were discarded: {}.", error.what()));
  }
  const std::scoped_lock lock(mutex_);
  tally_.spans += delivery.spans;
}

void SpanIntake::count(std::string_view kind, uint64_t count, std::string_view detail) {
  const std::scoped_lock lock(mutex_);
  tally_.findings.add(kind, count, detail);
}

Tally SpanIntake::take_tally() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(tally_, {});
}

}  // namespace skein::receiver
