#include "skein.hpp"

int main(int argc, char** argv) {
  return skein::bench::run_workload<skein::bench::SkeinTracer>(argc, argv);
}
