// The traceparent header of W3C Trace Context: "00-TRACE-SPAN-FLAGS", in lower-case hexadecimal.
#pragma once

#include <cstdint>

namespace skein::recorder {

struct TraceParent {
  uint64_t trace_high = 0;
  uint64_t trace_low = 0;
  uint64_t span = 0;  // 0: there is no valid header
  bool is_sampled = false;
};

TraceParent parse_traceparent(const char* header);
// Into 56 bytes.
void write_traceparent(const TraceParent& parent, char* buffer);

}  // namespace skein::recorder
