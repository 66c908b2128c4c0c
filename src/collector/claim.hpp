// Takes a name for a new recording, without losing what had that name before.
#pragma once

#include <string>

#include "base/error.hpp"
#include "base/file.hpp"

namespace skein::collector {

// A trace has command lines and arguments, so it is for its owner alone.
constexpr mode_t recording_mode = 0600;

// Another collector is writing to the file.
class AlreadyRecording : public Error {
 public:
  using Error::Error;
};

struct Claim {
  File file;            // empty, and locked for recording
  std::string path;     // absolute
  std::string earlier;  // where the trace that had the name is now; empty if there was none

  // Removes the file, and gives the earlier trace its name back.
  void withdraw() const;
  // A line that tells the user of the earlier trace; empty if there was none.
  [[nodiscard]] std::string notice() const;
};

// An earlier trace becomes PATH.1, PATH.2 and so on, which unlike a name that ends in .skein does
// not match the patterns that gather ranks or runs. Any other file is an Error. With `force`,
// either is overwritten.
Claim claim_name(const std::string& path, bool force);

// Whether the path still leads to that open file.
bool is_at(const File& file, const std::string& path);

}  // namespace skein::collector
