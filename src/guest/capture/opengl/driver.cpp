#include "capture/opengl/driver.hpp"

#include <algorithm>
#include <cstdio>

#include "capture/common/libraries.hpp"

namespace skein::opengl {
namespace {

template <class Function>
void look_up(const Vendor& vendor, Function*& function, const std::string& name) {
  function = reinterpret_cast<Function*>(vendor.find(name.c_str()));
}

std::string as_text(const GLubyte* letters) {
  return letters == nullptr ? "" : reinterpret_cast<const char*>(letters);
}

std::string string_of(const Vendor& vendor, GLenum key) {
  decltype(&glGetString) get_string = nullptr;
  look_up(vendor, get_string, "glGetString");
  return as_text(get_string(key));
}

// 45 for "4.5 (Core Profile)" and 32 for "OpenGL ES 3.2".
int number_of_version(const std::string& text) {
  int major = 0;
  int minor = 0;
  const size_t start = std::min(text.find_first_of("0123456789"), text.size());
  return std::sscanf(text.c_str() + start, "%d.%d", &major, &minor) == 2 ? major * 10 + minor : 0;
}

// With a space before and after each. A core profile has only the newer way to list them.
std::string extensions_of(const Vendor& vendor, const Driver& driver, int version) {
  if (version < 30) return " " + string_of(vendor, GL_EXTENSIONS) + " ";
  decltype(&glGetStringi) get_string = nullptr;
  look_up(vendor, get_string, "glGetStringi");
  GLint count = 0;
  driver.get_integer(GL_NUM_EXTENSIONS, &count);
  std::string all = " ";
  for (GLint index = 0; index < count; ++index)
    all += as_text(get_string(GL_EXTENSIONS, index)) + " ";
  return all;
}

}  // namespace

Driver::Driver(const Vendor& vendor) : renderer(string_of(vendor, GL_RENDERER)) {
  const std::string version_text = string_of(vendor, GL_VERSION);
  const int version = number_of_version(version_text);
  is_es = version_text.starts_with("OpenGL ES");
  draws_at_flush = renderer.starts_with("llvmpipe");
  is_recorded_below =
      renderer.starts_with("zink") && !capture::loaded_library("libskein-vulkan").empty();
  look_up(vendor, flush, "glFlush");
  look_up(vendor, finish, "glFinish");
  look_up(vendor, get_integer, "glGetIntegerv");
  if (version >= 20) {
    look_up(vendor, is_program, "glIsProgram");
    look_up(vendor, get_attached_shaders, "glGetAttachedShaders");
    look_up(vendor, get_shader, "glGetShaderiv");
    look_up(vendor, get_shader_source, "glGetShaderSource");
  }

  const std::string extensions = extensions_of(vendor, *this, version);
  const auto has = [&](const char* name) { return extensions.find(name) != std::string::npos; };
  if (is_es ? !has(" GL_EXT_disjoint_timer_query ") : version < 33 && !has(" GL_ARB_timer_query "))
    return;
  const std::string suffix = is_es ? "EXT" : "";
  decltype(&glGetQueryiv) get_target = nullptr;
  look_up(vendor, get_target, "glGetQueryiv" + suffix);
  look_up(vendor, gen_queries, "glGenQueries" + suffix);
  look_up(vendor, delete_queries, "glDeleteQueries" + suffix);
  look_up(vendor, query_counter, "glQueryCounter" + suffix);
  look_up(vendor, get_query, "glGetQueryObjectuiv" + suffix);
  look_up(vendor, get_query64, "glGetQueryObjectui64v" + suffix);
  if (version >= (is_es ? 30 : 32) || has(" GL_ARB_sync "))
    look_up(vendor, get_integer64, "glGetInteger64v");
  if ((!is_es && version >= 44) || has("_query_buffer_object ")) {
    look_up(vendor, bind_buffer, "glBindBuffer");
    look_up(vendor, is_buffer, "glIsBuffer");
  }
  if (get_target != nullptr && query_counter != nullptr && get_query64 != nullptr)
    get_target(GL_TIMESTAMP, GL_QUERY_COUNTER_BITS, &timestamp_bits);
}

}  // namespace skein::opengl
