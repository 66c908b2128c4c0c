// Reads small pieces of a large file, mostly in order.
#pragma once

#include <algorithm>

#include "base/file.hpp"

namespace skein {

class FileWindow {
 public:
  explicit FileWindow(const File& file) : file_(file), file_size_(file.size()) {}

  [[nodiscard]] uint64_t file_size() const { return file_size_; }

  // Fewer only at the end of the file. They last until the next call.
  std::string_view bytes_at(uint64_t offset, size_t size) {
    if (offset >= file_size_) return {};
    size = std::min<uint64_t>(size, file_size_ - offset);
    if (offset < start_ || offset + size > start_ + bytes_.size()) {
      bytes_ = file_.read_at(offset, std::max(size, piece_size));
      start_ = offset;
    }
    return std::string_view(bytes_).substr(offset - start_, size);
  }

 private:
  static constexpr size_t piece_size = size_t{64} << 10;

  const File& file_;
  uint64_t file_size_;
  uint64_t start_ = 0;
  std::string bytes_;
};

}  // namespace skein
