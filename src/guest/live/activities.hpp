// What recorder and collector share of requests. The numbers are those of <skein/request.h>.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

namespace skein::live {

inline constexpr std::array activity_names = {
    "REQUEST_START",        "QUEUE_START",           "COMPUTE_START",   "COMPUTE_INPUT_END",
    "COMPUTE_OUTPUT_START", "COMPUTE_END",           "REQUEST_END",     "TENSOR_QUEUE_INPUT",
    "TENSOR_BACKEND_INPUT", "TENSOR_BACKEND_OUTPUT", "CUSTOM_ACTIVITY", "HTTP_RECV_START",
    "HTTP_RECV_END",        "HTTP_SEND_START",       "HTTP_SEND_END",   "GRPC_WAITREAD_START",
    "GRPC_WAITREAD_END",    "GRPC_SEND_START",       "GRPC_SEND_END",   "INFER_RESPONSE_COMPLETE"};

// In the place of an activity.
constexpr uint64_t request_released = 1000;
constexpr uint64_t request_cancelled = 1001;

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
