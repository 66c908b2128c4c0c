// A frame with zones of Tracy's.
#include <tracy/TracyOpenGL.hpp>

#include "canvas.hpp"

int main() {
  const canvas::Canvas screen(canvas::Profile::core, 64, 64);
  TracyGpuContext;
  const GLuint program = screen.painter(1, "wall");
  {
    TracyGpuZone("frame");
    canvas::paint(program);
    TracyGpuNamedZone(unwanted, "inactive", false);
    TracyGpuZoneTransient(inner, std::string("shadows").c_str(), true);
    canvas::paint(program, 2);
  }
  screen.swap();
  TracyGpuCollect;
  glFinish();
}
