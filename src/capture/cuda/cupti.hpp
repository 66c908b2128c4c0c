// CUPTI's functions, from the copy that suits the program.
#pragma once

#include <cuda.h>
#include <cupti_activity.h>
#include <cupti_callbacks.h>
#include <cupti_result.h>

#include <string>
#include <vector>

// clang-format off
#define SKEIN_CUPTI_CALLS(X) \
  X(GetResultString) X(GetTimestamp) X(GetCallbackName) X(Subscribe) X(Unsubscribe) \
  X(EnableDomain) X(EnableCallback) X(ActivityRegisterTimestampCallback) \
  X(ActivityRegisterCallbacks) X(ActivityEnable) X(ActivityGetNextRecord) X(ActivityFlushAll) \
  X(ActivityGetNumDroppedRecords)
// clang-format on

namespace skein::cuda {

struct Cupti {
  // Returns what is wrong with the library, or "". It stays loaded either way.
  std::string open(const std::string& path);
  // "CUPTI_ERROR_..."
  [[nodiscard]] std::string name_of(CUptiResult result) const;

#define SKEIN_CUPTI_MEMBER(Name) decltype(&cupti##Name) Name = nullptr;
  SKEIN_CUPTI_CALLS(SKEIN_CUPTI_MEMBER)  // NOLINT(readability-identifier-naming): CUPTI's names
#undef SKEIN_CUPTI_MEMBER
};

// Paths to try, the best first.
std::vector<std::string> cupti_candidates();

}  // namespace skein::cuda
