// A flame graph of new runs, coloured by how each box has changed from the base.
#pragma once

#include "base/output.hpp"
#include "formats/flame/stacks.hpp"
#include "model/stream.hpp"

namespace skein::flame {

class Difference {
 public:
  Difference(FlameWeight weight, size_t base_runs, size_t new_runs)
      : weight_(weight), runs_{base_runs, new_runs} {}

  // For one run. It must not outlive this.
  std::unique_ptr<Sink> sink_for(bool is_new);
  void draw(Output& output);

 private:
  class Run;

  FlameWeight weight_;
  std::array<size_t, 2> runs_;
  std::array<uint64_t, 2> totals_{};
  SpillSort by_path_{size_t{8} << 20, SpillSort::Ties::by_bytes};
};

}  // namespace skein::flame
