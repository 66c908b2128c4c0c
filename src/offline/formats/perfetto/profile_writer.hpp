// CPU samples as the packets of Perfetto's own sampler, and call stacks as its interned ones.
#pragma once

#include <vector>

#include "formats/layout.hpp"
#include "formats/perfetto/sequence.hpp"

namespace skein::perfetto {

class ProfileWriter {
 public:
  ProfileWriter(const CallStacks& code, Sequence& sequence, bool has_hardware_counts)
      : code_(code),
        sequence_(sequence),
        followers_(has_hardware_counts ? perf::own_followers.size() : 1) {}

  // These are valid until Sequence::bound_memory().
  uint64_t stack_number(StackId stack);
  uint64_t line_of(StackId stack);  // among the strings of annotations

  // In order of time.
  void add(Row row, uint64_t time, const CpuSample& sample);

 private:
  uint64_t number_of(const Frame& frame);
  uint64_t mapping_of(Key module);
  void describe_counters();

  const CallStacks& code_;
  Sequence& sequence_;
  bool has_samples_ = false;
  uint64_t cpu_time_ = 0;
  std::vector<uint64_t> followers_;
};

}  // namespace skein::perfetto
