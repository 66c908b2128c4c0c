/* Uses each macro from C. Prints how many arguments were evaluated. */
#define SKEIN_CATEGORY "c"
#include <skein/skein.h>
#include <stdio.h>

static int evaluated = 0;

static int counted(int value) {
  ++evaluated;
  return value;
}

static void scoped(const char* name) {
  SKEIN_ZONE("scoped", skein_arg_int("int", counted(-1)), skein_arg_uint("uint", 2),
             skein_arg_double("double", 0.5), skein_arg_bool("bool", true),
             skein_arg_text("text", name));
  SKEIN_ZONE_IN("other", "inner");
  SKEIN_ZONE_DYNAMIC(name);
}

int main(void) {
  SKEIN_THREAD_NAME("c main");
  const skein_id manual = SKEIN_ZONE_BEGIN("manual");
  scoped("dynamic");
  SKEIN_ZONE_ARGS(manual, skein_arg_int("late", counted(7)));
  SKEIN_ZONE_END(manual);

  const skein_id job = SKEIN_ASYNC_BEGIN("job");
  SKEIN_ASYNC_END(job);
  const skein_id mark = SKEIN_MARK("mark");
  SKEIN_LINK(manual, mark);
  SKEIN_MESSAGE("hello");
  SKEIN_FRAME();
  SKEIN_COUNTER("whole", counted(3));
  SKEIN_COUNTER("real", 1.5F);
  skein_pause();
  skein_resume();
  printf("%d\n", evaluated);
  return 0;
}
