// What recorder and collector share of requests. The numbers are those of <skein/request.h>.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <string_view>

namespace skein::live {

inline constexpr std::array activity_names = {
    "REQUEST_START",        "QUEUE_START",           "COMPUTE_START",   "COMPUTE_INPUT_END",
    "COMPUTE_OUTPUT_START", "COMPUTE_END",           "REQUEST_END",     "TENSOR_QUEUE_INPUT",
    "TENSOR_BACKEND_INPUT", "TENSOR_BACKEND_OUTPUT", "CUSTOM_ACTIVITY", "HTTP_RECV_START",
    "HTTP_RECV_END",        "HTTP_SEND_START",       "HTTP_SEND_END",   "GRPC_WAITREAD_START",
    "GRPC_WAITREAD_END",    "GRPC_SEND_START",       "GRPC_SEND_END",   "INFER_RESPONSE_COMPLETE",
    "PROMPT_TOKENS",        "CACHED_TOKENS",         "OUTPUT_TOKENS",   "PREEMPT_START",
    "PREEMPT_END"};

// In the place of an activity.
constexpr uint64_t request_released = 1000;
constexpr uint64_t request_cancelled = 1001;

// The high half of an activity's word is one more than its count of tokens, or 0 if it has none.
constexpr int token_count_shift = 32;

// Set in a member's weight if the word before it is a caller_key(), and not a request's event.
constexpr uint64_t member_is_named = uint64_t{1} << 63;

// What a batch stores in place of a caller's id: its FNV-1a hash.
constexpr uint64_t caller_key(std::string_view caller_id) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : caller_id) hash = (hash ^ static_cast<uint8_t>(byte)) * 0x100000001b3;
  return hash;
}

constexpr uint32_t level_timestamps = 4;
constexpr uint32_t level_tensors = 8;
constexpr uint32_t max_tensor_bytes = 64 << 10;
constexpr size_t max_batch_members = 32'768;

// A change of sampling that comes from the command line.
struct SamplingRule {
  std::array<char, 128> model{};  // empty: all
  uint32_t level = level_timestamps;
  uint32_t rate = 1;
  int64_t count = -1;
  uint32_t tensor_bytes = 0;
  bool resets = false;
};

// Each process applies the rules that it has not seen, in order. The oldest are overwritten.
struct SamplingRules {
  // For one writer at a time.
  void add(const SamplingRule& rule) {
    ring[written % ring.size()] = rule;
    ++written;
  }

  std::atomic<uint32_t> written;
  std::array<SamplingRule, 256> ring;
};

}  // namespace skein::live
