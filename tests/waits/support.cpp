#include "waits/support.hpp"

#include <unistd.h>

#include "base/error.hpp"
#include "collector/sampling/perf_ring.hpp"

namespace skein::test {

Words as_ordinary_user(bool has_perf_events) {
  return (geteuid() == 0 ? Words{"setpriv", "--bounding-set=-all", "--inh-caps=-all"} : Words{}) +
         (has_perf_events ? Words{} : Words{program_path("busy_program"), "forbid"});
}

bool has_perf_events_here() try {
  return !collector::PerfRing::open_all({}, {}).empty();
} catch (const Error&) {
  return false;
}

}  // namespace skein::test
