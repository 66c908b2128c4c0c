#include "capture/table/signs.hpp"
#include "capture/table/sources.hpp"

namespace skein::sources {
namespace {

bool has_display_or_gpu() {
  std::error_code unknown;
  return !inherited("DISPLAY").empty() || !inherited("WAYLAND_DISPLAY").empty() ||
         std::filesystem::exists("/dev/dri", unknown) ||
         std::filesystem::exists("/dev/nvidiactl", unknown);
}

// OpenGL has no layers, and libglvnd's variables for choosing a driver would replace the user's
// choice or the system's.
void load_opengl(const Loading& loading) {
  // Libraries that draw or lead to drawing, and programs that start a display of their own.
  const std::initializer_list<std::string_view> names = {
      "libGL.so", "libGLX.so", "libEGL.so", "libOpenGL.so", "libGLESv", "libepoxy", "libGLEW",
      "libglfw",  "libglut",   "libSDL",    "xvfb-run",     "Xvfb",     "xinit",    "startx"};
  if (loading.is_required || has_display_or_gpu() || command_mentions(loading.command, names))
    loading.variables.preload(loading.library);
}

}  // namespace

SourceInfo about_opengl() {
  return {.id = live::SourceId::opengl,
          .name = "opengl",
          .title = "OpenGL",
          .is_gpu = true,
          .has_run_on_hardware = true,
          .tested_on = "an NVIDIA H200",
          .build_needs = "libglvnd-dev",
          .telltales = "_dri.so libgallium libnvidia-glcore libnvidia-eglcore",
          .why_not_loaded =
              "it made no context through libglvnd, replaced LD_PRELOAD, or showed no sign of "
              "OpenGL beforehand; for the last, add --require opengl",
          .load = load_opengl};
}

}  // namespace skein::sources
