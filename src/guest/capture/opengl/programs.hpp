// The names of shader programs, which contexts may share.
#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <unordered_map>

#include "capture/opengl/driver.hpp"

namespace skein::opengl {

// Of the sources of the program's shaders; empty if they have none, or it is not a program.
std::optional<uint64_t> hash_of_sources(const Driver& driver, GLuint program);

// Thread-safe.
class Programs {
 public:
  struct Names {
    std::string label;
    std::string by_content;
  };

  // A program that is deleted stays in use until another is chosen, and so do its names.
  std::shared_ptr<const Names> find(GLuint program);
  std::string name_of(const Names& names);

  void label(GLuint program, std::string_view text);
  void link(GLuint program, std::optional<uint64_t> hash);
  void forget(GLuint program);

 private:
  const std::shared_ptr<Names>& entry(GLuint program);

  std::mutex mutex_;
  std::unordered_map<GLuint, std::shared_ptr<Names>> names_;
};

}  // namespace skein::opengl
