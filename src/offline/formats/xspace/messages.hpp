// Walks through messages of protobuf that are too large to load.
#pragma once

#include <functional>

#include "formats/file_window.hpp"

namespace skein::xspace {

// A field that is still in the file. The content of one that is a number is empty.
struct Stored {
  uint32_t number = 0;
  uint64_t bits = 0;
  uint64_t start = 0;
  uint64_t end = 0;
};

class Messages {
 public:
  explicit Messages(const File& file) : window_(file) {}

  [[nodiscard]] Stored whole_file() const { return {.end = window_.file_size()}; }

  // Both throw Malformed.
  void for_each_field(const Stored& message, const std::function<void(const Stored&)>& visit);
  // It lasts until the next call of either.
  std::string_view load(const Stored& field);

 private:
  FileWindow window_;
};

}  // namespace skein::xspace
