// What can be told about ROCm before a program runs.
#pragma once

#include <span>
#include <string>

namespace skein::sources {

// The path of librocprofiler-sdk.so, or "".
std::string find_rocprofiler_sdk();

// Whether this machine has an AMD GPU or a ROCTx library, or a word of the command is a program
// that is linked against one.
bool may_use_roctx(std::span<const std::string> command);

}  // namespace skein::sources
