// For the probes of sources that serve a Python package.
#pragma once

#include <unistd.h>

#include "capture/probe/probe.hpp"

namespace skein::probe {

// Becomes the python3 on the PATH, which imports `package` and runs `work`.
[[noreturn]] inline void run_python(const char* title, const char* package, const char* work) {
  const char* script = R"(
import sys
sys.path[:] = filter(None, sys.path)  # without the current folder
title, package, work = sys.argv[1:]
try:
    names = {package: __import__(package)}
except ImportError as error:
    sys.exit("skein-probe: python3 cannot import %s (%s); activate its environment." % (title, error))
try:
    exec(work, names)
except Exception as error:
    sys.exit("skein-probe: A trial of %s raised %r; check its installation and release." % (title, error))
)";
  alarm(300);  // its libraries are large, and may be on a slow disk
  execlp("python3", "python3", "-c", script, title, package, work, nullptr);
  throw std::runtime_error(std::string("python3 was not found; activate an environment that has ") +
                           title + ".");
}

}  // namespace skein::probe
