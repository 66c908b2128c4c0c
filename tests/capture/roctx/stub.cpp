// Stands in for either of AMD's libraries, with results that Skein never gives.
#include "roctx.hpp"

void roctxMarkA(const char* /*text*/) {}
void roctxRangeStop(uint64_t /*id*/) {}

int roctxRangePushA(const char* /*text*/) {
  return 99;
}
int roctxRangePop() {
  return 99;
}
uint64_t roctxRangeStartA(const char* /*text*/) {
  return 99;
}
int roctxProfilerPause(uint64_t /*thread*/) {
  return 99;
}
int roctxProfilerResume(uint64_t /*thread*/) {
  return 99;
}
int roctxNameOsThread(const char* /*text*/) {
  return 99;
}
