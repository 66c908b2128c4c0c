// Files and folders for tests.
#pragma once

#include <string>
#include <string_view>

namespace skein::test {

// A folder that is removed with this object.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  [[nodiscard]] const std::string& path() const { return path_; }
  std::string operator/(std::string_view name) const { return path_ + "/" + std::string(name); }

 private:
  std::string path_;
};

std::string read_file(const std::string& path);
void write_file(const std::string& path, std::string_view content);

std::string in_build(std::string_view relative_path);
std::string in_source(std::string_view relative_path);
std::string in_corpus(std::string_view relative_path);
bool have_corpus();

}  // namespace skein::test

// Skips the test where the shared corpus does not lie beside the checkout, except in CI.
#define REQUIRE_CORPUS() REQUIRE_TOOL(::skein::test::have_corpus(), "the corpus in ../shared")
