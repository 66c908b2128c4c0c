// Adds up findings.
#pragma once

#include <string_view>
#include <vector>

#include "model/events.hpp"

namespace skein {

// Whether a finding of this kind only describes the recording: nothing that was meant to be in the
// trace is missing or wrong. --strict fails on all others.
bool is_benign(std::string_view kind);

class Findings {
 public:
  // Findings of equal kind and detail become one. A count of zero adds nothing.
  void add(std::string_view kind, uint64_t count, std::string_view detail, bool derived = false);
  void add(const Finding& finding) {
    add(finding.kind, finding.count, finding.detail, finding.derived);
  }
  void derive(std::string_view kind, uint64_t count, std::string_view detail) {
    add(kind, count, detail, true);
  }

  [[nodiscard]] const std::vector<Finding>& all() const { return all_; }
  void clear() { all_.clear(); }

 private:
  std::vector<Finding> all_;
};

}  // namespace skein
