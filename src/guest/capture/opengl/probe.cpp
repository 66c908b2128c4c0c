// Clears a small surface, on EGL's default display or else on one that needs no window system.
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>

#include <array>

#include "capture/probe/probe.hpp"

namespace skein::probe {
namespace {

bool clear_on(const Library& egl, EGLDisplay display) {
  if (SKEIN_FROM(egl, eglInitialize)(display, nullptr, nullptr) == EGL_FALSE) return false;
  const std::array wanted = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE,
                             EGL_OPENGL_ES2_BIT, EGL_NONE};
  EGLConfig config = nullptr;
  EGLint count = 0;
  SKEIN_FROM(egl, eglChooseConfig)(display, wanted.data(), &config, 1, &count);
  if (count == 0) return false;
  const std::array size = {EGL_WIDTH, 64, EGL_HEIGHT, 64, EGL_NONE};
  EGLSurface surface = SKEIN_FROM(egl, eglCreatePbufferSurface)(display, config, size.data());
  const std::array version = {EGL_CONTEXT_CLIENT_VERSION, 2, EGL_NONE};
  EGLContext context = SKEIN_FROM(egl, eglCreateContext)(display, config, nullptr, version.data());
  const auto make_current = SKEIN_FROM(egl, eglMakeCurrent);
  if (context == nullptr || make_current(display, surface, surface, context) == EGL_FALSE)
    return false;
  const auto find = SKEIN_FROM(egl, eglGetProcAddress);
  reinterpret_cast<decltype(&glClear)>(find("glClear"))(GL_COLOR_BUFFER_BIT);
  find("glFinish")();
  make_current(display, nullptr, nullptr, nullptr);
  SKEIN_FROM(egl, eglTerminate)(display);
  return true;
}

}  // namespace

void opengl() {
  const Library egl({"libEGL.so.1"}, "install libegl1 and your GPU's OpenGL driver.");
  if (clear_on(egl, SKEIN_FROM(egl, eglGetDisplay)(EGL_DEFAULT_DISPLAY))) return;
  if (clear_on(egl, SKEIN_FROM(egl, eglGetPlatformDisplay)(EGL_PLATFORM_SURFACELESS_MESA, nullptr,
                                                           nullptr)))
    return;
  throw std::runtime_error(
      "EGL has no device; install your GPU's OpenGL driver, or libegl-mesa0 and libgl1-mesa-dri "
      "for the CPU.");
}

}  // namespace skein::probe
