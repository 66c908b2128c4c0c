// Records every kind of event under awkward names, and enough zones to fill many parcels.
#include <skein/skein.hpp>

#include <limits>
#include <thread>

#include "awkward_names.hpp"

namespace {

void record_names() {
  SKEIN_ZONE("all names");
  for (const skein::test::AwkwardName& name : skein::test::awkward_names()) {
    SKEIN_THREAD_NAME(name.bytes);
    const skein_id async = SKEIN_ASYNC_BEGIN_DYNAMIC(name.bytes);
    SKEIN_ZONE_DYNAMIC(name.bytes, skein::arg("text", name.bytes),
                       skein::arg("nan", std::numeric_limits<double>::quiet_NaN()));
    SKEIN_COUNTER_DYNAMIC(name.bytes, name.bytes.size());
    const skein_id mark = SKEIN_MARK_DYNAMIC(name.bytes);
    SKEIN_LINK(async, mark);
    SKEIN_ASYNC_END(async);
  }
}

void record_many() {
  SKEIN_ZONE("many");
  for (int i = 0; i < 20'000; ++i) {
    SKEIN_ZONE_IN("bulk", "outer");
    SKEIN_ZONE_IN("bulk", "inner");
  }
}

}  // namespace

int main() {
  SKEIN_ZONE_BEGIN("never ended");
  std::thread other(record_names);
  record_many();
  other.join();
}
