// What a context can do, and the functions that the source calls in it. A call that the context
// lacks would leave an error for the program to find, so none is tried.
#pragma once

#define GL_GLEXT_PROTOTYPES
#include <GL/gl.h>

#include <string>

#include "capture/opengl/vendors.hpp"

namespace skein::opengl {

struct Driver {
  // The context must be current.
  explicit Driver(const Vendor& vendor);

  std::string renderer;
  bool is_es = false;
  GLint timestamp_bits = 0;  // 0 if it has no timestamps
  // llvmpipe draws nothing until a flush, and then goes through all commands for one tile after
  // another. Timestamps between two flushes all tell when the last tile was drawn.
  bool draws_at_flush = false;
  // Zink makes calls of Vulkan, and Skein's layer records their work and frames already.
  bool is_recorded_below = false;

  decltype(&glFlush) flush = nullptr;
  decltype(&glFinish) finish = nullptr;
  decltype(&glGetIntegerv) get_integer = nullptr;
  decltype(&glGetInteger64v) get_integer64 = nullptr;  // null if it cannot read the clock
  decltype(&glGenQueries) gen_queries = nullptr;
  decltype(&glDeleteQueries) delete_queries = nullptr;
  decltype(&glQueryCounter) query_counter = nullptr;
  decltype(&glGetQueryObjectuiv) get_query = nullptr;
  decltype(&glGetQueryObjectui64v) get_query64 = nullptr;
  // Null without buffers for the results of queries.
  decltype(&glBindBuffer) bind_buffer = nullptr;
  decltype(&glIsBuffer) is_buffer = nullptr;
  // Null without shaders.
  decltype(&glIsProgram) is_program = nullptr;
  decltype(&glGetAttachedShaders) get_attached_shaders = nullptr;
  decltype(&glGetShaderiv) get_shader = nullptr;
  decltype(&glGetShaderSource) get_shader_source = nullptr;
};

}  // namespace skein::opengl
