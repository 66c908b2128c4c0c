/* Inference requests and the batches that serve them, for C11 and C++17. docs/recording/requests.md
 * is the manual; <skein/request.hpp> adds a handle that counts its own references.
 *
 * A null request is one that is not traced, and everything here accepts it. Any thread may use a
 * request while it holds a reference. With -DSKEIN_DISABLE every request is null, and no library is
 * needed. Enumerators have the values of their namesakes in Triton. */
#ifndef SKEIN_REQUEST_H
#define SKEIN_REQUEST_H

#include <skein/skein.h>

/* NOLINTBEGIN(modernize-*,readability-identifier-naming,misc-unused-parameters): this header is
 * also C. */
#ifdef __cplusplus
extern "C" {
#endif

typedef struct skein_request skein_request;

/* A level is any of these bits. */
enum { SKEIN_LEVEL_OFF = 0, SKEIN_LEVEL_TIMESTAMPS = 4, SKEIN_LEVEL_TENSORS = 8 };

typedef enum skein_activity {
  SKEIN_REQUEST_START,
  SKEIN_QUEUE_START,
  SKEIN_COMPUTE_START,
  SKEIN_COMPUTE_INPUT_END,
  SKEIN_COMPUTE_OUTPUT_START,
  SKEIN_COMPUTE_END,
  SKEIN_REQUEST_END,
  SKEIN_TENSOR_QUEUE_INPUT,
  SKEIN_TENSOR_BACKEND_INPUT,
  SKEIN_TENSOR_BACKEND_OUTPUT,
  SKEIN_CUSTOM_ACTIVITY,
  /* Those that Triton's front ends add by name. */
  SKEIN_HTTP_RECV_START,
  SKEIN_HTTP_RECV_END,
  SKEIN_HTTP_SEND_START,
  SKEIN_HTTP_SEND_END,
  SKEIN_GRPC_WAITREAD_START,
  SKEIN_GRPC_WAITREAD_END,
  SKEIN_GRPC_SEND_START,
  SKEIN_GRPC_SEND_END,
  SKEIN_INFER_RESPONSE_COMPLETE, /* once for each response of a stream */
  /* Of a request that generates tokens. Triton has none of these. */
  SKEIN_PROMPT_TOKENS, /* the whole prompt */
  SKEIN_CACHED_TOKENS, /* the part of it that need not be computed */
  SKEIN_OUTPUT_TOKENS, /* those that have just been made */
  SKEIN_PREEMPT_START,
  SKEIN_PREEMPT_END
} skein_activity;

typedef enum skein_element {
  SKEIN_ELEMENT_INVALID,
  SKEIN_ELEMENT_BOOL,
  SKEIN_ELEMENT_UINT8,
  SKEIN_ELEMENT_UINT16,
  SKEIN_ELEMENT_UINT32,
  SKEIN_ELEMENT_UINT64,
  SKEIN_ELEMENT_INT8,
  SKEIN_ELEMENT_INT16,
  SKEIN_ELEMENT_INT32,
  SKEIN_ELEMENT_INT64,
  SKEIN_ELEMENT_FP16,
  SKEIN_ELEMENT_FP32,
  SKEIN_ELEMENT_FP64,
  SKEIN_ELEMENT_BYTES, /* each is a 32-bit size, and then so many bytes */
  SKEIN_ELEMENT_BF16
} skein_element;

typedef enum skein_memory {
  SKEIN_MEMORY_CPU,
  SKEIN_MEMORY_CPU_PINNED,
  SKEIN_MEMORY_GPU
} skein_memory;

typedef struct skein_tensor {
  const char* name;
  skein_element type;
  const void* data; /* may be null; never read unless `memory` is one of the CPU's two */
  size_t bytes;
  const int64_t* shape;
  size_t rank;
  skein_memory memory;
  int64_t device;
} skein_tensor;

/* Any may be null. They are called on the thread that reports, with or without a recording. Times
 * are nanoseconds of CLOCK_MONOTONIC, which is std::chrono::steady_clock. */
typedef struct skein_request_callbacks {
  void (*activity)(skein_request* request, skein_activity activity, const char* name, int64_t ns,
                   void* user);
  void (*tensor)(skein_request* request, skein_activity activity, const skein_tensor* tensor,
                 void* user);
  /* Once, as the last reference goes. The request can be asked about, but not kept. */
  void (*release)(skein_request* request, void* user);
  void* user;
} skein_request_callbacks;

/* Members that are zero are left out. All that they point to is copied. */
typedef struct skein_request_options {
  const char* caller_id;   /* what the client calls the request */
  const char* traceparent; /* the W3C header; one that is not valid is ignored */
  const skein_request_callbacks* callbacks;
  uint32_t level;     /* traces it at this level, whatever the sampling says */
  uint64_t parent_id; /* of a parent whose handle is not at hand */
} skein_request_options;

typedef struct skein_sampling {
  uint32_t level;
  uint32_t rate;         /* requests rate, 2 * rate and so on; 0: only by traceparent */
  int64_t count;         /* how many more; negative: no limit */
  uint32_t tensor_bytes; /* of each tensor's contents to record, up to 64 KiB */
} skein_sampling;

typedef struct skein_batch_member {
  const skein_request* request; /* if null, its share stays unattributed */
  uint32_t weight;              /* such as its number of samples or tokens */
} skein_batch_member;

/* The same, for a request whose handle may be in another process. Later releases may add members at
 * the end, in which zero means what it means today. So give each one an initialiser. */
typedef struct skein_named_member {
  const skein_request* request;
  uint32_t weight;
  const char* caller_id; /* names a request of any recorded process, if `request` is null */
} skein_named_member;

/* One visit to a batch, from skein_step_enter() to skein_step_leave(). */
typedef struct skein_step {
  skein_id batch;
  skein_id zone;
  int64_t cpu_ns;
} skein_step;

enum { SKEIN_TRACEPARENT_SIZE = 56 };

#ifndef SKEIN_DISABLE
#define SKEIN_DETAIL_FUNCTION(declaration, otherwise) SKEIN_HOT_API declaration;
#else
#define SKEIN_DETAIL_FUNCTION(declaration, otherwise) \
  static inline declaration {                         \
    return otherwise;                                 \
  }
#endif
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
/* clang-format off */

/* Returns one reference; or null if it is not sampled, or if neither a recording nor callbacks
 * would hear of it. `options` may be null. */
SKEIN_DETAIL_FUNCTION(skein_request* skein_request_begin(const char* model, int64_t version, const skein_request_options* options), SKEIN_DETAIL_NULL)
/* A step of an ensemble. It has its parent's level, callbacks, caller's id and W3C trace. */
SKEIN_DETAIL_FUNCTION(skein_request* skein_request_child(const skein_request* parent, const char* model, int64_t version), SKEIN_DETAIL_NULL)
SKEIN_DETAIL_FUNCTION(skein_request* skein_request_retain(skein_request* request), SKEIN_DETAIL_NULL)
SKEIN_DETAIL_FUNCTION(void skein_request_release(skein_request* request), )

/* `name` is that of SKEIN_CUSTOM_ACTIVITY, and otherwise ignored. */
SKEIN_DETAIL_FUNCTION(void skein_request_report(skein_request* request, skein_activity activity, const char* name), )
SKEIN_DETAIL_FUNCTION(void skein_request_report_at(skein_request* request, skein_activity activity, const char* name, int64_t ns), )
SKEIN_DETAIL_FUNCTION(void skein_request_report_tensor(skein_request* request, skein_activity activity, const skein_tensor* tensor), )
/* `activity` is one of the three that count tokens. A later count of the prompt or of its cached
 * part replaces an earlier one, and those of the output add up. */
SKEIN_DETAIL_FUNCTION(void skein_request_report_tokens(skein_request* request, skein_activity activity, uint32_t count), )
SKEIN_DETAIL_FUNCTION(void skein_request_report_tokens_at(skein_request* request, skein_activity activity, uint32_t count, int64_t ns), )
/* It keeps its share of the GPU, and stays out of the figures of latency. */
SKEIN_DETAIL_FUNCTION(void skein_request_cancel(skein_request* request), )

/* For what is learnt after the begin. */
SKEIN_DETAIL_FUNCTION(void skein_request_set_model(skein_request* request, const char* model, int64_t version), )
SKEIN_DETAIL_FUNCTION(void skein_request_set_caller_id(skein_request* request, const char* caller_id), )
/* Any text of the program's own, which is not recorded. */
SKEIN_DETAIL_FUNCTION(void skein_request_set_context(skein_request* request, const char* context), )

/* Ids count from 1 in each process, and 0 is none. Texts last as long as the request. */
SKEIN_DETAIL_FUNCTION(uint64_t skein_request_id(const skein_request* request), 0)
SKEIN_DETAIL_FUNCTION(uint64_t skein_request_parent_id(const skein_request* request), 0)
SKEIN_DETAIL_FUNCTION(uint32_t skein_request_level(const skein_request* request), 0)
SKEIN_DETAIL_FUNCTION(const char* skein_request_model(const skein_request* request), "")
SKEIN_DETAIL_FUNCTION(int64_t skein_request_version(const skein_request* request), -1)
SKEIN_DETAIL_FUNCTION(const char* skein_request_caller_id(const skein_request* request), "")
SKEIN_DETAIL_FUNCTION(const char* skein_request_context(const skein_request* request), "")
/* Writes the header for the calls that it makes into SKEIN_TRACEPARENT_SIZE bytes, and returns
 * those; or returns "". */
SKEIN_DETAIL_FUNCTION(const char* skein_request_traceparent(const skein_request* request, char* buffer), "")
/* "QUEUE_START" */
SKEIN_DETAIL_FUNCTION(const char* skein_activity_name(skein_activity activity), "")

/* For one model, or with null for all that have no setting of their own. Null `sampling` removes
 * the model's setting, or restores the default: timestamps of every request. */
SKEIN_DETAIL_FUNCTION(void skein_set_sampling(const char* model, const skein_sampling* sampling), )
SKEIN_DETAIL_FUNCTION(void skein_get_sampling(const char* model, skein_sampling* sampling), )

/* skein_batch_create, for callers from other languages. `member_size` is the size of their struct,
 * which may also be a skein_named_member. */
SKEIN_DETAIL_FUNCTION(skein_id skein_batch_create_sized(const char* name, const void* members, size_t count, size_t member_size), 0)
/* Begins a zone "batch", for SKEIN_ZONE_END. What this thread does and launches inside belongs to
 * the batch. Any threads may enter one, any number of times. */
SKEIN_DETAIL_FUNCTION(skein_id skein_batch_enter(skein_id batch), 0)
/* The same, and the batch is also charged with the CPU time that the whole process uses until it is
 * left. That is for a model that computes on the CPU, one batch at a time. */
SKEIN_DETAIL_FUNCTION(void skein_step_enter(skein_step* step, skein_id batch), )
SKEIN_DETAIL_FUNCTION(void skein_step_leave(skein_step* step), )

/* clang-format on */
#pragma GCC diagnostic pop

/* A batch needs no release. `name` is usually its model's. Zero if it was not recorded. */
static inline skein_id skein_batch_create(const char* name, const skein_batch_member* members,
                                          size_t count) {
  return skein_batch_create_sized(name, members, count, sizeof(skein_batch_member));
}
static inline skein_id skein_batch_create_named(const char* name, const skein_named_member* members,
                                                size_t count) {
  return skein_batch_create_sized(name, members, count, sizeof(skein_named_member));
}

#ifdef __cplusplus
}
#endif

/* These evaluate their other arguments only for a request that is traced. */
#define SKEIN_ACTIVITY(request, activity) \
  SKEIN_DETAIL_IF_TRACED(request, skein_request_report(skein_it, activity, SKEIN_DETAIL_NULL))
#define SKEIN_ACTIVITY_AT(request, activity, ns) \
  SKEIN_DETAIL_IF_TRACED(request,                \
                         skein_request_report_at(skein_it, activity, SKEIN_DETAIL_NULL, ns))
#define SKEIN_CUSTOM(request, name) \
  SKEIN_DETAIL_IF_TRACED(request, skein_request_report(skein_it, SKEIN_CUSTOM_ACTIVITY, name))
#define SKEIN_CUSTOM_AT(request, name, ns) \
  SKEIN_DETAIL_IF_TRACED(request,          \
                         skein_request_report_at(skein_it, SKEIN_CUSTOM_ACTIVITY, name, ns))
#define SKEIN_TOKENS(request, activity, count) \
  SKEIN_DETAIL_IF_TRACED(request, skein_request_report_tokens(skein_it, activity, count))
/* SKEIN_TENSOR(request, activity, name, type, data, bytes, shape, rank, memory, device) */
#define SKEIN_TENSOR(request, activity, ...)                            \
  SKEIN_DETAIL_IF_TRACED(request, {                                     \
    const skein_tensor skein_its_tensor = {__VA_ARGS__};                \
    skein_request_report_tensor(skein_it, activity, &skein_its_tensor); \
  })
/* The batch is entered from here to the end of the scope. */
#define SKEIN_BATCH_SCOPE(batch) SKEIN_DETAIL_SCOPE(skein_batch_enter(batch))
/* The same with skein_step_enter(). */
#define SKEIN_STEP_SCOPE(batch)                                                                    \
  __attribute__((cleanup(skein_step_leave), unused)) skein_step SKEIN_DETAIL_UNIQUE(__COUNTER__) = \
      skein_detail_step_in(batch)

static inline skein_step skein_detail_step_in(skein_id batch) {
  skein_step step = {0, 0, 0};
  skein_step_enter(&step, batch);
  return step;
}

/* <skein/request.hpp> overloads these two. A temporary handle has to last for the statement. */
static inline skein_request* skein_request_of(skein_request* request) {
  return request;
}
static inline skein_request* skein_detail_held(skein_request* request) {
  return request;
}

#ifdef __cplusplus
#define SKEIN_DETAIL_HOLDER const auto&
#else
#define SKEIN_DETAIL_HOLDER skein_request* const
#endif
#ifndef SKEIN_DISABLE
#define SKEIN_DETAIL_TRACES true
#else
#define SKEIN_DETAIL_TRACES false
#endif
#define SKEIN_DETAIL_IF_TRACED(request, ...)                      \
  do {                                                            \
    if (!SKEIN_DETAIL_TRACES) break;                              \
    SKEIN_DETAIL_HOLDER skein_held = skein_detail_held(request);  \
    skein_request* const skein_it = skein_request_of(skein_held); \
    if (skein_it != SKEIN_DETAIL_NULL) __VA_ARGS__;               \
  } while (0)
/* NOLINTEND(modernize-*,readability-identifier-naming,misc-unused-parameters) */

#endif
