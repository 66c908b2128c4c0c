// What <tracy/TracyOpenGL.hpp> calls.
#pragma once

namespace skein::opengl {

// That header has the same struct, and programs are built with it, so it may only grow.
struct ZoneCalls {
  void (*begin)(const char* name);
  void (*end)();
};

}  // namespace skein::opengl
