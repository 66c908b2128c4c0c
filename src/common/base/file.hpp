// An open file. Every failure throws an Error that names it.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace skein {

class File {
 public:
  // `flags` are open(2)'s. The descriptor is closed on exec.
  static File open(const std::string& path, int flags, mode_t mode = 0666);
  // A file with no name, in $TMPDIR or else /var/tmp, which unlike /tmp is rarely memory.
  static File temporary();

  File() = default;
  File(int descriptor, std::string path) : descriptor_(descriptor), path_(std::move(path)) {}
  File(File&& other) noexcept;
  File& operator=(File&& other) noexcept;
  ~File();

  [[nodiscard]] bool is_open() const { return descriptor_ >= 0; }
  [[nodiscard]] int descriptor() const { return descriptor_; }
  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] uint64_t size() const;

  // Returns the bytes read, which are fewer than asked for only at the end of the file.
  size_t read_at(uint64_t offset, std::span<char> into) const;
  [[nodiscard]] std::string read_at(uint64_t offset, size_t size) const;

  void write(std::string_view bytes) const;
  void write_at(uint64_t offset, std::string_view bytes) const;
  void truncate(uint64_t size) const;

  // Unlike the destructor, reports a write that failed late, as on a network file system.
  void close();
  // Leaves the descriptor to the caller.
  int release() { return std::exchange(descriptor_, -1); }

 private:
  int descriptor_ = -1;
  std::string path_;
};

}  // namespace skein
