// Bytes that a command puts aside for later. The newest are in memory, and the rest in a temporary
// file without a name. records.hpp and spill_sort.hpp build on it.
#pragma once

#include "base/file.hpp"

namespace skein {

class Spool {
 public:
  explicit Spool(size_t most_in_memory = size_t{1} << 20) : most_in_memory_(most_in_memory) {}

  [[nodiscard]] uint64_t size() const { return written_ + newest_.size(); }

  void append(std::string_view bytes) {
    newest_ += bytes;
    if (newest_.size() >= most_in_memory_) write_newest();
  }
  // In place of what one call has appended.
  void overwrite(uint64_t offset, std::string_view bytes);

  // All that is asked for must be there.
  void read(uint64_t offset, std::span<char> into) const;
  [[nodiscard]] std::string read(uint64_t offset, size_t size) const;

 private:
  void write_newest();

  size_t most_in_memory_;
  File file_;
  uint64_t written_ = 0;
  std::string newest_;
};

}  // namespace skein
