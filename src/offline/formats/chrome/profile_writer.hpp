// CPU samples as the profiles that V8 puts into a trace, which is the form that Perfetto reads, and
// the table `stackFrames`, whose numbers the nodes of those profiles share.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <unordered_map>
#include <vector>

#include "base/text_buffer.hpp"
#include "formats/layout.hpp"

namespace skein::chrome {

// V8 has only whole microseconds and no weights. So this argument of a chunk has, for each sample,
// its time and period in nanoseconds, its count, its stack and its three hardware counts.
constexpr std::string_view exact_samples_argument = "skeinSamples";

class ProfileWriter {
 public:
  ProfileWriter(const CallStacks& code, TextBuffer& out) : code_(code), out_(out) {}

  // Its key in `stackFrames`; zero for none.
  uint64_t number_of(StackId stack);

  // Row by row, and in order of time, which counts from the start of the trace.
  void add(Row row, Nanos time, const CpuSample& sample);
  void end_samples() { write_chunk(); }

  // As a member of the file's object, if there are any. It calls `flush` now and then.
  void write_stack_frames(const std::function<void()>& flush);

 private:
  struct Node {
    uint64_t parent = 0;
    const Frame* frame = nullptr;
    uint64_t profile = 0;  // the latest that has stated it
  };
  struct Sample {
    Nanos time;
    Nanos period;
    uint64_t count;
    uint64_t stack;
    std::array<uint64_t, 3> hardware;
  };

  void begin_profile(Row row);
  void write_chunk();
  void write_new_nodes();
  void write_node(uint64_t number);

  const CallStacks& code_;
  TextBuffer& out_;
  // By number. The second is the root that a profile must have, and which is in no stack.
  std::vector<Node> nodes_ = {{}, {}};
  std::map<std::pair<uint64_t, const Frame*>, uint64_t> children_;
  std::unordered_map<StackId, uint64_t> numbers_;

  uint64_t profile_ = 0;
  Row row_;
  Nanos microseconds_ = 0;  // of the profile's latest sample
  std::vector<Sample> chunk_;
};

}  // namespace skein::chrome
