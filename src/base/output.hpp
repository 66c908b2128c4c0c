// Where a writer's bytes go.
#pragma once

#include <memory>
#include <string>
#include <string_view>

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

std::unique_ptr<Output> gzipped(std::unique_ptr<Output> output);

}  // namespace skein
