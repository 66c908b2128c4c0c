#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "lttng_events.h"

#include "workload.hpp"

namespace {

struct Tracer {
  template <size_t site>
  static void zone(const auto& body) {
    lttng_ust_tracepoint(skein_bench, begin, site);
    body();
    lttng_ust_tracepoint(skein_bench, end);
  }
};

}  // namespace

int main(int argc, char** argv) {
  return skein::bench::run_workload<Tracer>(argc, argv);
}
