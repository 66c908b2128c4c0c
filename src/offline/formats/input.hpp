// What a reader is given. It lasts only while the reader opens its feed.
#pragma once

#include <functional>
#include <string>

#include "base/file.hpp"
#include "model/findings.hpp"

namespace skein {

struct Input {
  static constexpr size_t head_size = size_t{64} << 10;

  std::string path;  // as the user gave it
  // Read-only, seekable, decompressed, and if it is text, UTF-8. Not open if the path is a folder.
  File file;
  bool is_copy = false;    // the file is a temporary one, and not what lies at the path
  std::string head;        // its first 64 KiB
  Findings findings;       // of undoing its compression
  bool wants_args = true;  // if not, a reader may save the time of keeping them

  // To be called now and then with a figure from 0 to 1. Never empty.
  std::function<void(double done)> progress;
};

}  // namespace skein
