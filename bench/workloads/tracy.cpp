// Run this only through peers/tracy: the client announces itself on every network that it sees.
#include <tracy/Tracy.hpp>

#include "workload.hpp"

namespace {

struct Tracer {
  template <size_t site>
  static void zone(const auto& body) {
    ZoneScopedN(skein::bench::site_name<site>.data());
    body();
  }
};

}  // namespace

int main(int argc, char** argv) {
  return skein::bench::run_workload<Tracer>(argc, argv);
}
