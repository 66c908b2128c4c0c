// Where a writer's bytes go.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/file.hpp"

namespace skein {

// Unbuffered: write large pieces.
class Output {
 public:
  virtual ~Output() = default;
  virtual void write(std::string_view bytes) = 0;
  // Makes the output appear. One that is destroyed before this leaves nothing behind.
  virtual void commit() = 0;
};

// A file that appears whole or not at all. "-" is standard output; it, pipes and devices are
// written as the bytes come.
std::unique_ptr<Output> open_output(const std::string& path);

// The file stays open, and must outlive the output.
std::unique_ptr<Output> output_into(const File& file);

std::unique_ptr<Output> gzipped(std::unique_ptr<Output> output);

// Writes on a thread of its own, while the caller makes the next bytes. A failure shows in a later
// call.
std::unique_ptr<Output> in_background(std::unique_ptr<Output> output);

// For an output that is not one stream of bytes, such as a database or a folder: a hidden path
// beside the target, which is removed with all that it holds unless it is committed.
class DraftPath {
 public:
  explicit DraftPath(const std::string& target);
  DraftPath(const DraftPath&) = delete;
  DraftPath& operator=(const DraftPath&) = delete;
  ~DraftPath();

  // Nothing is there yet.
  [[nodiscard]] const std::string& path() const { return path_; }
  // Replaces the target, even a folder that is not empty. To "-", a pipe or a device, a file is
  // copied.
  void commit();

 private:
  std::string target_;
  std::string folder_;  // holds the draft
  std::string path_;
};

}  // namespace skein
