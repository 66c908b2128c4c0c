// Finds out whether a source works here, by recording the probe's work with it.
#pragma once

#include <string>
#include <vector>

#include "capture/table/sources.hpp"

namespace skein::cli {

struct Checkup {
  const sources::SourceInfo& source;
  bool is_built = false;
  bool works = false;
  std::vector<std::string> devices;  // whose work was recorded
  std::string remedy;                // with its cause; empty if all is well
};

Checkup check_up(const sources::SourceInfo& source);

}  // namespace skein::cli
