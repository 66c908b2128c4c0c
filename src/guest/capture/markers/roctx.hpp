// What ROCTx's calls do. They come from the preloaded library, or through rocprofiler-sdk.
#pragma once

#include <cstdint>

namespace skein::markers {

struct RoctxCalls {
  void (*mark)(const char* text);
  int (*push)(const char* text);
  int (*pop)();
  uint64_t (*start)(const char* text, uint64_t id);  // see markers::start()
  void (*stop)(uint64_t id);
  void (*pause)();
  void (*resume)();
  void (*name_thread)(const char* text);
};

RoctxCalls roctx_calls();

}  // namespace skein::markers
