// How much of the stack can be read. A program that switches stacks by hand leaves tables that
// point past the end of the new one.
#pragma once

#include <atomic>
#include <cstdint>

namespace skein::recorder {

// The eight bytes there. It takes a system call.
bool is_readable(uint64_t address);

class ReadableStack {
 public:
  // The pages that a thread has found readable, in one word so that a signal cannot tear it.
  using Memory = std::atomic<uint64_t>;

  ReadableStack(Memory& memory, uint64_t sp) : memory_(memory) { move_to(sp); }

  // For a stack pointer that may be on another stack.
  void move_to(uint64_t sp) {
    const uint64_t known = memory_.load(std::memory_order_relaxed);
    start_ = (known >> count_bits) * page;
    end_ = start_ + known % (1 << count_bits) * page;
    if (sp < start_ || sp >= end_) start_ = end_ = sp / page * page;
  }

  // Whether all from the stack pointer up to that address can be read.
  bool reaches(uint64_t address) {
    if (address > end_) [[unlikely]]
      end_ = probe(memory_, start_, end_, address);
    return address <= end_;
  }

 private:
  static constexpr uint64_t page = 4096;
  static constexpr int count_bits = 19;

  // Returns the new end.
  static uint64_t probe(Memory& memory, uint64_t start, uint64_t end, uint64_t wanted);

  Memory& memory_;
  uint64_t start_ = 0;
  uint64_t end_ = 0;
};

}  // namespace skein::recorder
