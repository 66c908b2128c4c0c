// Chooses the requests to trace. Thread-safe, and without locks, so it also works after a fork.
#pragma once

#include <cstdint>

#include "live/activities.hpp"

namespace skein::recorder {

struct Choice {
  uint32_t level;  // 0: it is not to be traced
  uint32_t tensor_bytes;
};

// Triton's older levels, MIN and MAX, both mean timestamps.
constexpr uint32_t with_modern_bits(uint32_t level) {
  return (level & 3) != 0 ? (level & ~3U) | live::level_timestamps : level;
}

// A short cut: if true, the request has been counted and is not due.
bool pass_over(const char* model);
// Counts the request towards its model's rate. One that is forced uses up none of the count.
Choice sample(const char* model, bool is_forced);
// For a request that is traced anyway.
uint32_t tensor_bytes_of(const char* model);

}  // namespace skein::recorder
