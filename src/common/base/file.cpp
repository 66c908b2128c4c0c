#include "base/file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <utility>

#include "base/error.hpp"

namespace skein {

File File::open(const std::string& path, int flags, mode_t mode) {
  const int descriptor = ::open(path.c_str(), flags | O_CLOEXEC, mode);
  if (descriptor < 0) {
    throw file_error((flags & O_ACCMODE) == O_RDONLY ? "read" : "write", path, errno);
  }
  return {descriptor, path};
}

File File::temporary() {
  const char* chosen = std::getenv("TMPDIR");
  std::string folder = access("/var/tmp", W_OK) == 0 ? "/var/tmp" : "/tmp";
  if (chosen != nullptr && *chosen != '\0') folder = chosen;

  std::string path = folder + "/skein-XXXXXX";
  const int descriptor = mkostemp(path.data(), O_CLOEXEC);
  if (descriptor < 0) {
    throw Error("cannot create a temporary file in " + in_quotes(folder),
                "set TMPDIR to a folder that you can write to");
  }
  unlink(path.c_str());
  return {descriptor, path};
}

File::File(File&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)), path_(std::move(other.path_)) {}

File& File::operator=(File&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  std::swap(path_, other.path_);
  return *this;
}

File::~File() {
  if (is_open()) ::close(descriptor_);
}

uint64_t File::size() const {
  struct stat status {};
  if (fstat(descriptor_, &status) != 0) throw file_error("read", path_, errno);
  return status.st_size;
}

size_t File::read_at(uint64_t offset, std::span<char> into) const {
  size_t done = 0;
  while (done < into.size()) {
    const ssize_t count = pread(descriptor_, into.data() + done, into.size() - done,
                                static_cast<off_t>(offset + done));
    if (count == 0) break;
    if (count > 0) {
      done += count;
    } else if (errno != EINTR) {
      throw file_error("read", path_, errno);
    }
  }
  return done;
}

std::string File::read_at(uint64_t offset, size_t size) const {
  std::string bytes(size, '\0');
  bytes.resize(read_at(offset, bytes));
  return bytes;
}

void File::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) throw file_error("write", path_, errno);
    if (count > 0) bytes.remove_prefix(count);
  }
}

void File::write_at(uint64_t offset, std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count =
        pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (count < 0 && errno != EINTR) throw file_error("write", path_, errno);
    if (count > 0) {
      bytes.remove_prefix(count);
      offset += count;
    }
  }
}

void File::truncate(uint64_t size) const {
  if (ftruncate(descriptor_, static_cast<off_t>(size)) != 0) {
    throw file_error("write", path_, errno);
  }
}

void File::close() {
  if (::close(std::exchange(descriptor_, -1)) != 0 && errno != EINTR) {
    throw file_error("write", path_, errno);
  }
}

}  // namespace skein
