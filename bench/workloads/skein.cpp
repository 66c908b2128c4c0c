#include <skein/skein.hpp>

#include "workload.hpp"

namespace {

struct Tracer {
  template <size_t site>
  static void zone(const auto& body) {
    SKEIN_ZONE(skein::bench::site_name<site>.data());
    body();
  }
};

}  // namespace

int main(int argc, char** argv) {
  return skein::bench::run_workload<Tracer>(argc, argv);
}
