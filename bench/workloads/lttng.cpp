#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "lttng_events.h"

#include "workload.hpp"

namespace {

// Inside a template with 204 instances, these macros keep clang-tidy 14 busy for many minutes.
[[gnu::always_inline]] inline void begin_zone(uint32_t site) {
  lttng_ust_tracepoint(skein_bench, begin, site);
}

[[gnu::always_inline]] inline void end_zone() {
  lttng_ust_tracepoint(skein_bench, end);
}

struct Tracer {
  template <size_t site>
  static void zone(const auto& body) {
    begin_zone(site);
    body();
    end_zone();
  }
};

}  // namespace

int main(int argc, char** argv) {
  return skein::bench::run_workload<Tracer>(argc, argv);
}
