// The least that a tracer can cost: it reads the cycle counter twice, and keeps nothing.
#include "counter.hpp"
#include "workload.hpp"

namespace {

using skein::bench::read_counter;

struct Tracer {
  template <size_t site>
  static void zone(const auto& body) {
    read_counter();
    body();
    read_counter();
  }
};

}  // namespace

int main(int argc, char** argv) {
  return skein::bench::run_workload<Tracer>(argc, argv);
}
