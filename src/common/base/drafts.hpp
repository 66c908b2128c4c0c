// Files and folders that take their name only once they are whole. A draft that is not committed
// leaves nothing behind, and one that is keeps the owner and permissions of what it replaces.
#pragma once

#include <optional>
#include <string>

#include "base/file.hpp"
#include "base/janitor.hpp"

namespace skein {

// Where the file system allows, it has no name until it is committed.
class DraftFile {
 public:
  // `mode` is for a target that does not exist yet.
  explicit DraftFile(const std::string& target, mode_t mode = 0666);

  // Open for reading and writing. It may be moved away after commit().
  File& file() { return file_; }
  void commit();

 private:
  std::string target_;
  std::string hidden_name_;
  std::optional<Janitor> janitor_;  // if it has had that name from the start
  File file_;
};

// For an output that is not one stream of bytes, such as a database or a folder: a hidden path
// beside the target.
class DraftPath {
 public:
  explicit DraftPath(const std::string& target);

  // Nothing is there yet.
  [[nodiscard]] const std::string& path() const { return path_; }
  // Replaces the target, even a folder that is not empty. To "-", a pipe or a device, a file is
  // copied.
  void commit();

 private:
  std::string target_;
  std::string folder_;  // holds the draft
  std::string path_;
  std::optional<Janitor> janitor_;
};

}  // namespace skein
