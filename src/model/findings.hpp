// Adds up findings.
#pragma once

#include <string_view>
#include <vector>

#include "model/events.hpp"

namespace skein {

class Findings {
 public:
  // Findings of equal kind and detail become one. A count of zero adds nothing.
  void add(std::string_view kind, uint64_t count, std::string_view detail);
  void add(const Finding& finding) { add(finding.kind, finding.count, finding.detail); }

  [[nodiscard]] const std::vector<Finding>& all() const { return all_; }
  void clear() { all_.clear(); }

 private:
  std::vector<Finding> all_;
};

}  // namespace skein
