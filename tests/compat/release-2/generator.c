/* Written against the second release, and never edited: tokens, steps, and Tracy's locks and
 * fibers. */
#define TRACY_FIBERS
#include <skein/request.h>
#include <tracy/TracyC.h>

static void schedule(void) {
  TracyCLockCtx queue = NULL;
  TracyCLockAnnounce(queue);
  TracyCFiberEnter("scheduler");
  TracyCZoneN(zone, "unnamed", 1);
  TracyCZoneName(zone, "schedule", 8);
  TracyCLockBeforeLock(queue);
  TracyCLockAfterLock(queue);
  TracyCLockAfterUnlock(queue);
  TracyCZoneEnd(zone);
  TracyCFiberLeave;
  TracyCLockTerminate(queue);
}

static void step(skein_request* request, uint32_t tokens) {
  const skein_named_member member = {.weight = tokens, .caller_id = "call-3"};
  SKEIN_STEP_SCOPE(skein_batch_create_named("llama", &member, 1));
  SKEIN_TOKENS(request, SKEIN_OUTPUT_TOKENS, 1);
}

int main(void) {
  skein_request* request = skein_request_begin("llama", 1, NULL);
  skein_request_set_caller_id(request, "call-3");
  SKEIN_ACTIVITY(request, SKEIN_REQUEST_START);
  SKEIN_TOKENS(request, SKEIN_PROMPT_TOKENS, 12);
  schedule();
  SKEIN_ACTIVITY(request, SKEIN_COMPUTE_START);
  SKEIN_TOKENS(request, SKEIN_CACHED_TOKENS, 4);
  step(request, 8);
  SKEIN_ACTIVITY(request, SKEIN_PREEMPT_START);
  SKEIN_ACTIVITY(request, SKEIN_PREEMPT_END);
  step(request, 1);
  SKEIN_ACTIVITY(request, SKEIN_COMPUTE_END);
  SKEIN_ACTIVITY(request, SKEIN_REQUEST_END);
  skein_request_release(request);
  return 0;
}
