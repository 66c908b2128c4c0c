/* Written against the first release, and never edited: every macro and function of the C API. */
#include <skein/request.h>
#include <skein/skein.h>

#include <signal.h>
#include <stdio.h>

/* Programs that are already compiled have these built in. */
/* NOLINTBEGIN(readability-implicit-bool-conversion): in C these are ints. */
_Static_assert(sizeof(skein_site) == 48 && offsetof(skein_site, state) == 40, "skein_site");
_Static_assert(sizeof(skein_arg) == 32 && offsetof(skein_arg, value) == 16, "skein_arg");
_Static_assert(sizeof(skein_tensor) == 64 && offsetof(skein_tensor, rank) == 40, "skein_tensor");
_Static_assert(sizeof(skein_request_options) == 40, "skein_request_options");
_Static_assert(sizeof(skein_request_callbacks) == 32, "skein_request_callbacks");
_Static_assert(sizeof(skein_sampling) == 24 && sizeof(skein_batch_member) == 16, "sampling");
_Static_assert(SKEIN_TYPE_TEXT == 4 && SKEIN_LEVEL_TENSORS == 8 && SKEIN_MEMORY_GPU == 2, "values");
_Static_assert(SKEIN_INFER_RESPONSE_COMPLETE == 19 && SKEIN_ELEMENT_BF16 == 14, "values");
/* NOLINTEND(readability-implicit-bool-conversion) */

static void frame(int number) {
  SKEIN_ZONE("frame", skein_arg_int("number", number), skein_arg_uint("meshes", 12),
             skein_arg_double("scale", 0.5), skein_arg_bool("vsync", true),
             skein_arg_text("level", "caf\xc3\xa9"));
  const skein_id load = SKEIN_ASYNC_BEGIN("load");
  const skein_id cull = SKEIN_ZONE_BEGIN_IN("render", "cull");
  SKEIN_ZONE_ARGS(cull, skein_arg_int("visible", 7));
  SKEIN_ZONE_END(cull);
  {
    SKEIN_ZONE_IN("render", "draw");
    SKEIN_ZONE_DYNAMIC("shadows");
    SKEIN_LINK(cull, SKEIN_MARK("drawn"));
  }
  SKEIN_ZONE_END(SKEIN_ZONE_BEGIN("present"));
  SKEIN_ZONE_END(SKEIN_ZONE_BEGIN_DYNAMIC("audio"));
  SKEIN_ASYNC_END(SKEIN_ASYNC_BEGIN_DYNAMIC("stream"));
  SKEIN_ASYNC_END(load);
  SKEIN_MARK_DYNAMIC("saved");
  SKEIN_MESSAGE("a line of log");
  SKEIN_COUNTER("triangles", 1000 * number);
  SKEIN_COUNTER_DYNAMIC("load", 0.25);
  SKEIN_ALLOC("meshes", 4096 * number, 100);
  SKEIN_ALLOC_DYNAMIC("scratch", 64, 8);
  SKEIN_FREE_DYNAMIC("scratch", 64);
  if (number == 2) SKEIN_FREE("meshes", 4096);
  SKEIN_FRAME();
  SKEIN_FRAME_NAMED("physics");
}

static void on_release(skein_request* request, void* user) {
  (void)user;
  printf("released %s\n", skein_request_model(request));
}

static void serve(void) {
  skein_sampling sampling = {SKEIN_LEVEL_TIMESTAMPS | SKEIN_LEVEL_TENSORS, 1, -1, 16};
  skein_set_sampling("bert", &sampling);
  skein_get_sampling("bert", &sampling);

  const skein_request_callbacks callbacks = {NULL, NULL, on_release, NULL};
  const skein_request_options options = {
      "call-1", "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01", &callbacks, 0, 0};
  skein_request* request = skein_request_begin("bert", 3, &options);
  skein_request* step = skein_request_child(request, "unknown", 0);
  skein_request_set_model(step, "tokenizer", 1);
  skein_request_set_caller_id(step, "call-1a");
  skein_request_set_context(step, "context");

  const int64_t shape[] = {2, 2};
  SKEIN_ACTIVITY(request, SKEIN_REQUEST_START);
  SKEIN_TENSOR(request, SKEIN_TENSOR_QUEUE_INPUT, "ids", SKEIN_ELEMENT_INT8, "abcd", 4, shape, 2,
               SKEIN_MEMORY_CPU, 0);
  SKEIN_ACTIVITY(request, SKEIN_QUEUE_START);
  const skein_batch_member members[] = {{request, 2}, {NULL, 1}};
  {
    SKEIN_BATCH_SCOPE(skein_batch_create("bert", members, 2));
    SKEIN_ACTIVITY(request, SKEIN_COMPUTE_START);
    SKEIN_CUSTOM(request, "FIRST_TOKEN");
    SKEIN_ACTIVITY(request, SKEIN_COMPUTE_END);
  }
  SKEIN_ACTIVITY(request, SKEIN_REQUEST_END);
  skein_request_cancel(step);

  char header[SKEIN_TRACEPARENT_SIZE];
  printf("%d in %d: %s %d, %s, %s, level %d, %.35s, %s, %d bytes\n", (int)skein_request_id(step),
         (int)skein_request_parent_id(step), skein_request_model(step),
         (int)skein_request_version(step), skein_request_caller_id(step),
         skein_request_context(step), (int)skein_request_level(step),
         skein_request_traceparent(step, header), skein_activity_name(SKEIN_QUEUE_START),
         (int)sampling.tensor_bytes);
  skein_request_release(skein_request_retain(step));
  skein_request_release(step);
  skein_request_release(request);
}

/* With one argument it records itself into that file. With two it stops, for someone to kill. */
int main(int argc, char** argv) {
  if (argc == 2 && skein_start(argv[1], "--categories -none") != 0) return 1;
  SKEIN_THREAD_NAME("engine");
  for (int number = 1; number <= 3; ++number) frame(number);
  skein_pause();
  SKEIN_MARK("unheard");
  skein_resume();
  serve();
  if (argc == 3) {
    SKEIN_ZONE("dying");
    (void)raise(SIGSTOP);
  }
  return argc == 2 && (skein_snapshot() != 0 || skein_stop() != 0);
}
