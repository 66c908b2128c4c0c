/* A stand-in for as much of Triton's C API as <skein/triton.hpp> uses. A trace is a plain struct,
 * which the test drives as Triton's core would. */
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

/* NOLINTBEGIN: the names and types are Triton's. */
struct TRITONSERVER_Error {};
enum TRITONSERVER_DataType { TRITONSERVER_TYPE_INT32 = 8, TRITONSERVER_TYPE_BF16 = 14 };
enum TRITONSERVER_MemoryType { TRITONSERVER_MEMORY_CPU, TRITONSERVER_MEMORY_GPU = 2 };
enum TRITONSERVER_InferenceTraceLevel {
  TRITONSERVER_TRACE_LEVEL_TIMESTAMPS = 4,
  TRITONSERVER_TRACE_LEVEL_TENSORS = 8
};
enum TRITONSERVER_InferenceTraceActivity {
  TRITONSERVER_TRACE_REQUEST_START = 0,
  TRITONSERVER_TRACE_REQUEST_END = 6,
  TRITONSERVER_TRACE_TENSOR_BACKEND_INPUT = 8,
  TRITONSERVER_TRACE_CUSTOM_ACTIVITY = 10
};

struct TRITONSERVER_InferenceTrace {
  static inline uint64_t last_id = 100;
  static inline int deleted = 0;

  TRITONSERVER_InferenceTraceLevel level;
  uint64_t parent_id;
  void (*on_activity)(TRITONSERVER_InferenceTrace*, TRITONSERVER_InferenceTraceActivity, uint64_t,
                      void*);
  void (*on_tensor)(TRITONSERVER_InferenceTrace*, TRITONSERVER_InferenceTraceActivity, const char*,
                    TRITONSERVER_DataType, const void*, size_t, const int64_t*, uint64_t,
                    TRITONSERVER_MemoryType, int64_t, void*);
  void (*on_release)(TRITONSERVER_InferenceTrace*, void*);
  void* user;
  uint64_t id = ++last_id;
  int64_t version = 0;
  std::string model{};
  std::string request_id{};
  std::string context{};
};

inline TRITONSERVER_Error* TRITONSERVER_InferenceTraceTensorNew(
    TRITONSERVER_InferenceTrace** trace, TRITONSERVER_InferenceTraceLevel level, uint64_t parent_id,
    decltype(TRITONSERVER_InferenceTrace::on_activity) on_activity,
    decltype(TRITONSERVER_InferenceTrace::on_tensor) on_tensor,
    decltype(TRITONSERVER_InferenceTrace::on_release) on_release, void* user) {
  *trace =
      new TRITONSERVER_InferenceTrace{level, parent_id, on_activity, on_tensor, on_release, user};
  return nullptr;
}

inline TRITONSERVER_Error* TRITONSERVER_InferenceTraceDelete(TRITONSERVER_InferenceTrace* trace) {
  delete trace;
  ++TRITONSERVER_InferenceTrace::deleted;
  return nullptr;
}

inline void TRITONSERVER_ErrorDelete(TRITONSERVER_Error* error) {
  delete error;
}

#define STAND_IN_GETTER(name, Type, member)                                                        \
  inline TRITONSERVER_Error* TRITONSERVER_InferenceTrace##name(TRITONSERVER_InferenceTrace* trace, \
                                                               Type* value) {                      \
    *value = trace->member;                                                                        \
    return nullptr;                                                                                \
  }
STAND_IN_GETTER(Id, uint64_t, id)
STAND_IN_GETTER(ParentId, uint64_t, parent_id)
STAND_IN_GETTER(ModelVersion, int64_t, version)
STAND_IN_GETTER(ModelName, const char*, model.c_str())
STAND_IN_GETTER(RequestId, const char*, request_id.c_str())
STAND_IN_GETTER(Context, const char*, context.c_str())
/* NOLINTEND */
