// What can be told about ROCm before a program runs.
#pragma once

#include <string>
#include <vector>

namespace skein::collector {

// The path of librocprofiler-sdk.so, or "".
std::string find_rocprofiler_sdk();

// Whether this machine has an AMD GPU or a ROCTx library, or a word of the command is a program
// that is linked against one.
bool may_use_roctx(const std::vector<std::string>& command);

}  // namespace skein::collector
