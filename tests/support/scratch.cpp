#include "support/scratch.hpp"

#include <fcntl.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>

#include "base/error.hpp"
#include "base/file.hpp"

namespace skein::test {

Scratch::Scratch() : path_(std::filesystem::temp_directory_path() / "skein-test-XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr) throw file_error("create", path_, errno);
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
  // With it go the live buffers of the recordings that were killed in it.
  for (const auto& entry : std::filesystem::directory_iterator("/var/tmp", ignored)) {
    if (read_symlink(entry.path() / "trace", ignored).native().starts_with(path_ + "/"))
      remove_all(entry.path(), ignored);
  }
}

namespace {

// Each test program has a cache of its own, so that it neither meets nor leaves an index.
const Scratch cache_home;
[[maybe_unused]] const int cache_is_set = setenv("SKEIN_CACHE_HOME", cache_home.path().c_str(), 1);

}  // namespace

std::string read_file(const std::string& path) {
  const File file = File::open(path, O_RDONLY);
  return file.read_at(0, file.size());
}

void write_file(const std::string& path, std::string_view content) {
  File::open(path, O_WRONLY | O_CREAT | O_TRUNC).write(content);
}

std::string in_build(std::string_view relative_path) {
  return SKEIN_BUILD_DIR "/" + std::string(relative_path);
}

std::string in_corpus(std::string_view relative_path) {
  return in_source("../shared/corpus/" + std::string(relative_path));
}

bool have_corpus() {
  return std::filesystem::exists(in_corpus("expected.tsv"));
}

std::string in_source(std::string_view relative_path) {
  return SKEIN_SOURCE_DIR "/" + std::string(relative_path);
}

}  // namespace skein::test
