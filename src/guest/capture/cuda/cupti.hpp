// CUPTI's functions, from one copy of it.
#pragma once

#include <cuda.h>
#include <cupti_activity.h>
#include <cupti_callbacks.h>
#include <cupti_result.h>
#include <cupti_version.h>

#include <array>
#include <string>

// clang-format off
#define SKEIN_CUPTI_CALLS(X) \
  X(GetVersion) X(GetResultString) X(GetTimestamp) X(GetCallbackName) X(Subscribe) X(Unsubscribe) \
  X(EnableAllDomains) X(EnableDomain) X(EnableCallback) X(ActivityRegisterTimestampCallback) \
  X(ActivityRegisterCallbacks) X(ActivitySetAttribute) X(ActivityEnable) X(ActivityEnableAndDump) \
  X(ActivityEnableContext) X(ActivityDisable) X(ActivityDisableContext) X(ActivityGetNextRecord) \
  X(ActivityFlushAll) X(ActivityGetNumDroppedRecords) X(Finalize) X(GetContextId) X(GetDeviceId) \
  X(GetStreamIdEx) X(GetGraphNodeId) X(ActivityConfigureUnifiedMemoryCounter)
// clang-format on

namespace skein::cuda {

// CUpti_SubscriberParams of 13.2, whose last members older releases lack.
struct SubscriberOptions {
  size_t size;
  const char* name;
  char* rival_name;
  size_t rival_name_size;
  uint8_t allows_others;
  std::array<uint8_t, 7> padding;
};

// The functions that end in _v2, which serve several subscribers. Any may be null. They are
// declared here so that a build with older headers has them too.
struct SharingCalls {
  using Request = void (*)(uint8_t** buffer, size_t* size, size_t* most_records, void* about);
  using Complete = void (*)(uint8_t* buffer, size_t size, size_t valid_size, void* about);

  CUptiResult (*subscribe)(CUpti_SubscriberHandle*, CUpti_CallbackFunc, void*, SubscriberOptions*);
  CUptiResult (*register_buffers)(CUpti_SubscriberHandle, Request, Complete);
  CUptiResult (*enable)(CUpti_SubscriberHandle, CUpti_ActivityKind, void* configuration);
  CUptiResult (*disable)(CUpti_SubscriberHandle, CUpti_ActivityKind, void* configuration);
  // From 13.3.
  CUptiResult (*next_record)(CUpti_SubscriberHandle, uint8_t*, size_t, CUpti_Activity**);
  CUptiResult (*dropped)(CUpti_SubscriberHandle, CUcontext, uint32_t, size_t*);
  CUptiResult (*timestamp)(CUpti_SubscriberHandle, uint64_t*);
};

struct Cupti {
  // Returns what is wrong with the library, or "". It stays loaded either way.
  std::string open(const std::string& path);
  // "CUPTI_ERROR_..."
  [[nodiscard]] std::string name_of(CUptiResult result) const;

#define SKEIN_CUPTI_MEMBER(Name) decltype(&cupti##Name) Name = nullptr;
  SKEIN_CUPTI_CALLS(SKEIN_CUPTI_MEMBER)  // NOLINT(readability-identifier-naming): CUPTI's names
#undef SKEIN_CUPTI_MEMBER
  SharingCalls sharing{};
  // Around any use of hardware counters. They may be null.
  CUptiResult (*begin_counting)(void* parameters) = nullptr;
  CUptiResult (*end_counting)(void* parameters) = nullptr;
  uint32_t version = 0;  // CUPTI_API_VERSION
};

}  // namespace skein::cuda
