#include <skein/skein.h>

int main(void) {
  SKEIN_ZONE("zone from C", skein_arg_int("answer", 42));
  return 0;
}
