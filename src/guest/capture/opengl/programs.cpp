#include "capture/opengl/programs.hpp"

#include <algorithm>
#include <cstdio>
#include <span>

#include "capture/common/hash.hpp"

namespace skein::opengl {

std::optional<uint64_t> hash_of_sources(const Driver& driver, GLuint program) {
  if (driver.is_program == nullptr || driver.is_program(program) == GL_FALSE) return {};
  std::array<GLuint, 64> shaders{};
  GLsizei count = 0;
  driver.get_attached_shaders(program, shaders.size(), &count, shaders.data());
  std::optional<uint64_t> sum;  // since the driver may list them in any order
  for (const GLuint shader : std::span(shaders).first(count)) {
    GLint size = 0;
    driver.get_shader(shader, GL_SHADER_SOURCE_LENGTH, &size);
    if (size <= 0) continue;
    std::string text(size, '\0');
    driver.get_shader_source(shader, size, nullptr, text.data());
    capture::Hash hash;
    hash.add(text.data(), text.size());
    sum = sum.value_or(0) + hash.value();
  }
  return sum;
}

const std::shared_ptr<Programs::Names>& Programs::entry(GLuint program) {
  std::shared_ptr<Names>& names = names_[program];
  if (!names) names = std::make_shared<Names>(Names{"", "program " + std::to_string(program)});
  return names;
}

std::shared_ptr<const Programs::Names> Programs::find(GLuint program) {
  const std::scoped_lock lock(mutex_);
  return entry(program);
}

std::string Programs::name_of(const Names& names) {
  const std::scoped_lock lock(mutex_);
  return names.label.empty() ? names.by_content : names.label;
}

void Programs::label(GLuint program, std::string_view text) {
  const std::scoped_lock lock(mutex_);
  entry(program)->label = text;
}

void Programs::link(GLuint program, std::optional<uint64_t> hash) {
  if (!hash) return;
  std::array<char, 20> name{};
  std::snprintf(name.data(), name.size(), "program#%08x",
                static_cast<uint32_t>(*hash ^ (*hash >> 32)));
  const std::scoped_lock lock(mutex_);
  entry(program)->by_content = name.data();
}

void Programs::forget(GLuint program) {
  const std::scoped_lock lock(mutex_);
  names_.erase(program);
}

}  // namespace skein::opengl
