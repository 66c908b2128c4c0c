/* The request API from C. It prints what its callback hears. */
#include <skein/request.h>

#include <stdio.h>

static void on_activity(skein_request* request, skein_activity activity, const char* name,
                        int64_t ns, void* user) {
  printf("%s %d %s %d %s\n", skein_request_model(request), (int)activity, name, ns > 0,
         (const char*)user);
}

int main(void) {
  static char user[] = "user";
  const skein_request_callbacks callbacks = {.activity = on_activity, .user = user};
  const skein_request_options options = {.callbacks = &callbacks,
                                         .level = SKEIN_LEVEL_TIMESTAMPS | SKEIN_LEVEL_TENSORS};
  skein_request* request = skein_request_begin("c", 2, &options);
  const int64_t shape[] = {3};
  SKEIN_ACTIVITY(request, SKEIN_QUEUE_START);
  SKEIN_CUSTOM(request, "OWN");
  SKEIN_TENSOR(request, SKEIN_TENSOR_QUEUE_INPUT, "x", SKEIN_ELEMENT_INT8, "abc", 3, shape, 1,
               SKEIN_MEMORY_CPU, 0);
  const skein_batch_member member = {request, 5};
  { SKEIN_BATCH_SCOPE(skein_batch_create("c", &member, 1)); }
  (void)member;
  /* As a program that is built against a later header would. */
  const struct {
    skein_named_member known;
    uint64_t later;
  } longer[] = {{{request, 6, NULL}, 99}, {{NULL, 7, NULL}, 99}};
  skein_batch_create_sized("later", &longer[0].known, 2, sizeof longer[0]);
  skein_request_release(request);
  return 0;
}
