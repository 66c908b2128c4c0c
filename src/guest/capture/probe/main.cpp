// skein-probe SOURCE: exits with 0 after its work, or else prints why it could not do that.
#include <unistd.h>

#include <cstdio>
#include <map>
#include <string_view>

#include "capture/probe/probe.hpp"

int main(int argc, char** argv) try {
  using namespace skein::probe;
  const std::map<std::string_view, void (*)()> probes = {
#define SKEIN_FOLDER(name) {#name, name},
#include "live/sources.def"
#undef SKEIN_FOLDER
  };
  if (argc != 2 || !probes.contains(argv[1]) || probes.at(argv[1]) == nullptr)
    throw std::runtime_error("Run `skein doctor` instead.");
  alarm(30);  // a driver may hang
  probes.at(argv[1])();
} catch (const std::exception& error) {
  std::printf("skein-probe: %s\n", error.what());
  return 1;
}
