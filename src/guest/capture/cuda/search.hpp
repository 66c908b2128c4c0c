// Finds the CUPTI that the program has, or is going to load.
#pragma once

#include <string>
#include <vector>

namespace skein::cuda {

// Paths to try, the best first.
std::vector<std::string> cupti_candidates();

}  // namespace skein::cuda
