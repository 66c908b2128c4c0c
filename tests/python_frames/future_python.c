// It has the symbols by which CPython 3.99 would be known, and sleeps.
#include <unistd.h>

// NOLINTBEGIN(readability-identifier-naming,*-reserved-identifier,cert-dcl*,misc-use-internal-linkage)
const unsigned long Py_Version = 0x036300f0;
char _PyRuntime[64];

void PyEval_EvalCode(void) {
  usleep(300000);
}
// NOLINTEND(readability-identifier-naming,*-reserved-identifier,cert-dcl*,misc-use-internal-linkage)

int main(void) {
  PyEval_EvalCode();
  return 0;
}
