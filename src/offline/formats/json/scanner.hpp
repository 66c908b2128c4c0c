// Walks through JSON byte by byte: between the pieces that are parsed, and wherever they are
// flawed.
#pragma once

#include <string>

#include "base/file.hpp"

namespace skein::json {

class Scanner {
 public:
  static constexpr int end_of_file = -1;

  explicit Scanner(const File& file) : file_(file) {}

  [[nodiscard]] const File& file() const { return file_; }
  [[nodiscard]] uint64_t offset() const { return offset_; }
  void seek(uint64_t offset) { offset_ = offset; }
  void advance() { ++offset_; }

  int peek() {
    if (offset_ - buffer_offset_ >= buffer_.size() && !refill()) return end_of_file;
    return static_cast<unsigned char>(buffer_[offset_ - buffer_offset_]);
  }
  // Passes white space first.
  int peek_token();
  // At most so many bytes from here.
  [[nodiscard]] std::string look_ahead(size_t size) const { return file_.read_at(offset_, size); }

  // Passes one value, and appends it to `out` unless that is null. Strings are repaired: control
  // characters, stray backslashes and quotes are escaped, and invalid UTF-8 becomes \xNN. False if
  // the file ends first. Throws an Error past a limit.
  bool scan_value(std::string* out);

 private:
  bool refill();
  bool scan_string(std::string* out);
  void scan_escape(std::string& out);
  void scan_multibyte(std::string& out);
  bool ends_string();
  void check_size(const std::string* out) const;

  const File& file_;
  uint64_t offset_ = 0;
  uint64_t value_start_ = 0;
  std::string buffer_;
  uint64_t buffer_offset_ = 0;
};

}  // namespace skein::json
