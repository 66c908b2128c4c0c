// What the recorder and the collector agree on about call stacks and the heap.
#pragma once

#include <bit>
#include <cstdint>
#include <string_view>

namespace skein::live {

// A byte of the instruction that a frame is at: for a caller, the last byte of its call.
struct CodeAddress {
  uint64_t module;  // its key; if 0, `offset` is one of those below
  uint64_t offset;  // an address as the module's file has it
};

constexpr CodeAddress callers_unknown = {0, 1};  // stands for the rest of a stack
constexpr CodeAddress outside_any_file = {0, 2};
constexpr CodeAddress in_kernel = {0, 3};
constexpr CodeAddress not_sampled = {0, 4};  // the thread ran, and it is not known where
constexpr CodeAddress collecting_garbage = {0, 5};

// A place in code that lies in no file, which goes by a number since addresses are used again.
constexpr CodeAddress generated_code(uint64_t number) {
  return {0, number | uint64_t{1} << 63};
}

constexpr size_t max_stack_depth = 256;

// One step of a hash. Its upper bits are the good ones.
constexpr uint64_t stirred(uint64_t hash, uint64_t word) {
  return (std::rotl(hash, 29) ^ word) * 0x9e3779b97f4a7c15;
}

constexpr uint64_t stirred(uint64_t hash, std::string_view text) {
  for (const char byte : text) hash = stirred(hash, static_cast<uint8_t>(byte));
  return hash;
}

// The same in every process, so that a library's symbols are looked up once.
constexpr uint64_t module_key(std::string_view build_id, std::string_view path) {
  return stirred(1, build_id.empty() ? path : build_id) | 1;
}

// Set to a number of bytes if the heap is to be sampled.
constexpr const char* heap_sample_variable = "SKEIN_HEAP_SAMPLE";

// In the record of an allocator's call.
enum class AllocatorCall : uint8_t {
  allocate,
  free,
  doubtful_free,  // the trace may rightly lack its block
};

}  // namespace skein::live
