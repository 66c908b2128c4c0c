// A context that needs no window, and programs that cover it. For the tests and the benchmark.
#pragma once

#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <string>

namespace canvas {

inline void require(bool is_so, const char* what) {
  if (is_so) return;
  std::fprintf(stderr, "Failed: %s\n", what);
  std::_Exit(1);
}

enum class Profile : uint8_t { core, compatibility, es };

// It is current at first.
struct Canvas {
  Canvas(Profile profile, int width, int height, EGLContext shares_with = nullptr)
      : is_es(profile == Profile::es) {
    require(eglInitialize(display, nullptr, nullptr) == EGL_TRUE, "eglInitialize");
    eglBindAPI(is_es ? EGL_OPENGL_ES_API : EGL_OPENGL_API);
    const std::array wanted = {EGL_SURFACE_TYPE,    EGL_PBUFFER_BIT, EGL_RED_SIZE, 8,
                               EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT,  EGL_NONE};
    EGLConfig config = nullptr;
    EGLint count = 0;
    eglChooseConfig(display, wanted.data(), &config, 1, &count);
    const std::array size = {EGL_WIDTH, width, EGL_HEIGHT, height, EGL_NONE};
    surface = eglCreatePbufferSurface(display, config, size.data());
    const std::array version = {EGL_CONTEXT_MAJOR_VERSION, is_es ? 3 : 4, EGL_NONE};
    context = eglCreateContext(display, config, shares_with,
                               profile == Profile::compatibility ? nullptr : version.data());
    require(context != nullptr, "eglCreateContext");
    make_current();
    GLuint vertices = 0;
    glGenVertexArrays(1, &vertices);
    glBindVertexArray(vertices);
  }

  void make_current() const {
    require(eglMakeCurrent(display, surface, surface, context) == EGL_TRUE, "eglMakeCurrent");
  }
  void release() const { eglMakeCurrent(display, nullptr, nullptr, nullptr); }
  void swap() const { eglSwapBuffers(display, surface); }

  void attach(GLuint program, GLenum stage, const std::string& body) const {
    const std::string text =
        (is_es ? "#version 310 es\nprecision highp float;\n" : "#version 430\n") + body;
    const char* const letters = text.c_str();
    const GLuint shader = glCreateShader(stage);
    glShaderSource(shader, 1, &letters, nullptr);
    glCompileShader(shader);
    glAttachShader(program, shader);
    glDeleteShader(shader);
  }

  static GLuint link(GLuint program, const char* label) {
    glLinkProgram(program);
    GLint is_linked = GL_FALSE;
    glGetProgramiv(program, GL_LINK_STATUS, &is_linked);
    require(is_linked == GL_TRUE, "glLinkProgram");
    if (label != nullptr) glObjectLabel(GL_PROGRAM, program, -1, label);
    return program;
  }

  // Each pixel takes that many rounds of arithmetic.
  GLuint painter(int rounds, const char* label) const {
    const GLuint program = glCreateProgram();
    attach(program, GL_VERTEX_SHADER, R"(void main() {
      gl_Position = vec4(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? 3.0 : -1.0, 0.0, 1.0);
    })");
    attach(program, GL_FRAGMENT_SHADER, "const int rounds = " + std::to_string(rounds) + R"(;
      out vec4 colour;
      void main() {
        float value = gl_FragCoord.x + gl_FragCoord.y;
        for (int i = 0; i < rounds; ++i) value = sin(value) * 1.7 + 0.3;
        colour = vec4(fract(value));
      })");
    return link(program, label);
  }

  bool is_es;
  EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr);
  EGLSurface surface = nullptr;
  EGLContext context = nullptr;
};

inline void paint(GLuint program, int draws = 1) {
  glUseProgram(program);
  for (int draw = 0; draw < draws; ++draw) glDrawArrays(GL_TRIANGLES, 0, 3);
}

}  // namespace canvas
