// Says in words what the gaps in a timeline are.
#pragma once

#include <map>

#include "model/findings.hpp"

namespace skein::timeline {

class GapFindings {
 public:
  void count(const Gap& gap);
  void add_to(Findings& findings) const;

 private:
  struct Total {
    uint64_t gaps = 0;
    uint64_t events = 0;
    Nanos duration = 0;
  };

  std::map<GapKind, Total> totals_;
};

}  // namespace skein::timeline
