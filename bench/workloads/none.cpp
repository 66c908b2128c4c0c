// The workload with no tracer.
#include "workload.hpp"

namespace {

struct Tracer {
  template <size_t site>
  static void zone(const auto& body) {
    body();
  }
};

}  // namespace

int main(int argc, char** argv) {
  return skein::bench::run_workload<Tracer>(argc, argv);
}
