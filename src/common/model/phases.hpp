// What the timestamps of a request mean. The phases of Triton's trace summary have its definitions.
#pragma once

#include <array>
#include <vector>

#include "model/tokens.hpp"

namespace skein {

enum class Phase : uint8_t {
  latency,
  receive,
  queue,
  compute,
  input,  // these three make up compute
  infer,
  output,
  prefill,  // and these three do, in a request that generates tokens
  decode,
  preempted,
  steps,  // of an ensemble, which computes nothing itself: while any of its children lasts
  send,
  overhead,          // may be negative, where phases overlap
  handler_overhead,  // these two make up the overhead
  front_end_overhead,
  handler,         // from REQUEST_START to REQUEST_END
  first_response,  // from the start of the latency
  first_token,     // likewise
  longest_stall,   // between two tokens
  held_up,         // the part of decode in which the prompts of others were computed
};
constexpr size_t phase_count = static_cast<size_t>(Phase::held_up) + 1;

// These add up to the latency.
constexpr std::array<Phase, 6> latency_parts = {Phase::receive, Phase::queue, Phase::compute,
                                                Phase::steps,   Phase::send,  Phase::overhead};
constexpr std::array<Phase, 7> generating_parts = {Phase::receive, Phase::queue,     Phase::prefill,
                                                   Phase::decode,  Phase::preempted, Phase::send,
                                                   Phase::overhead};

std::string_view name_of(Phase phase);
// Whether it is a part of another that is itself a part of the latency.
constexpr bool is_subphase(Phase phase) {
  using enum Phase;
  return (phase >= input && phase <= preempted) || phase == handler_overhead ||
         phase == front_end_overhead;
}

class Phases {
 public:
  Phases() = default;
  explicit Phases(const Request& request);

  // None if the request lacks its timestamps. A phase that repeats, as in decoding, is summed.
  [[nodiscard]] std::optional<Nanos> operator[](Phase phase) const {
    return lengths_[static_cast<size_t>(phase)];
  }

  [[nodiscard]] Nanos latency() const { return (*this)[Phase::latency].value_or(0); }

  std::string_view protocol;    // "HTTP", "gRPC" or empty
  bool runs_backwards = false;  // a phase ended before it began, and is left out
  Tokens tokens;

  static auto members(auto& e) {
    return std::tie(e.protocol, e.runs_backwards, e.tokens, e.lengths_);
  }

 private:
  std::optional<Nanos>& at(Phase phase) { return lengths_[static_cast<size_t>(phase)]; }
  std::optional<Nanos> sum(std::span<const RequestActivity> all, std::string_view from,
                           std::string_view to);
  void add_generation(const Request& request, std::span<const RequestActivity> milestones);
  void find_overheads();

  std::array<std::optional<Nanos>, phase_count> lengths_;
};

struct Stretch {
  std::string_view name;  // a phase's, or X for the program's own X_START and X_END
  Nanos start;
  Nanos end;
  bool is_custom = false;
};

// The innermost phases and the program's own, in order of start. They may overlap.
std::vector<Stretch> stretches_of(const Request& request);
// Those phases that fit on one row.
std::vector<Stretch> row_of_stretches(const Request& request);

constexpr std::string_view response_activity = "INFER_RESPONSE_COMPLETE";

// All that the latency depends on, for a request that has any of them.
constexpr std::array<std::string_view, 3> latency_starts = {"HTTP_RECV_START", "GRPC_WAITREAD_END",
                                                            "REQUEST_START"};
constexpr std::array<std::string_view, 3> latency_ends = {"HTTP_SEND_END", "GRPC_SEND_END",
                                                          "REQUEST_END"};

// As 32 hexadecimal digits.
std::string trace_id_of(const Request& request);

}  // namespace skein
