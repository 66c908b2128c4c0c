// Takes the place of the functions of libroctx64 and librocprofiler-sdk-roctx that record anything.
// A process that calls none of them loads nothing further, and stays out of the trace.
#include <dlfcn.h>
#include <pthread.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstring>

#include "capture/markers/roctx.hpp"

namespace {

using skein::markers::RoctxCalls;

const RoctxCalls* calls = nullptr;

void load() {
  Dl_info self{};
  if (dladdr(static_cast<void*>(&calls), &self) == 0) return;
  const char* slash = std::strrchr(self.dli_fname, '/');
  const int folder_size = slash == nullptr ? 0 : static_cast<int>(slash + 1 - self.dli_fname);
  std::array<char, PATH_MAX> path{};
  std::snprintf(path.data(), path.size(), "%.*slibskein-markers.so", folder_size, self.dli_fname);
  if (void* library = dlopen(path.data(), RTLD_NOW | RTLD_LOCAL)) {
    calls = static_cast<const RoctxCalls*>(dlsym(library, "skein_extension_calls"));
  }
}

bool is_loaded() {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  const int saved = errno;
  pthread_once(&once, load);
  errno = saved;
  return calls != nullptr;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): AMD's names
#pragma GCC visibility push(default)
extern "C" {

void roctxMarkA(const char* text) {
  if (is_loaded()) calls->mark(text);
}

int roctxRangePushA(const char* text) {
  return is_loaded() ? calls->push(text) : 0;
}

int roctxRangePop() {
  return is_loaded() ? calls->pop() : 0;
}

uint64_t roctxRangeStartA(const char* text) {
  return is_loaded() ? calls->start(text, 0) : 0;
}

void roctxRangeStop(uint64_t id) {
  if (is_loaded()) calls->stop(id);
}

// As in rocprofv3, these act on more than the thread that they name.
int roctxProfilerPause(uint64_t /*thread*/) {
  if (is_loaded()) calls->pause();
  return 0;
}

int roctxProfilerResume(uint64_t /*thread*/) {
  if (is_loaded()) calls->resume();
  return 0;
}

int roctxNameOsThread(const char* text) {
  if (is_loaded()) calls->name_thread(text);
  return 0;
}
}
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming)
