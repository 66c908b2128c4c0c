// The functions of AMD's two marker libraries. The older has the first five.
#pragma once

#include <cstdint>

// NOLINTBEGIN(readability-identifier-naming): AMD's names
#pragma GCC visibility push(default)
extern "C" {
void roctxMarkA(const char* text);
int roctxRangePushA(const char* text);
int roctxRangePop();
uint64_t roctxRangeStartA(const char* text);
void roctxRangeStop(uint64_t id);
int roctxProfilerPause(uint64_t thread);
int roctxProfilerResume(uint64_t thread);
int roctxNameOsThread(const char* text);
}
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming)
