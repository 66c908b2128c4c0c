// A cache that a test can look into, and traces that fill several portions.
#pragma once

#include "answers/support.hpp"
#include "index/index.hpp"

namespace skein::test {

// While it lasts, this process and its children have an empty cache.
class OwnCache {
 public:
  OwnCache();
  OwnCache(const OwnCache&) = delete;
  OwnCache& operator=(const OwnCache&) = delete;
  ~OwnCache();

  [[nodiscard]] std::string home() const { return home_.path(); }
  [[nodiscard]] std::string folder() const { return home_ / "skein/index"; }
  [[nodiscard]] Words parts() const;

 private:
  Scratch home_;
  std::string before_;
};

// About so many zones on two threads, in runs long and short, with odd names, equal durations, and
// kernels whose launches lie anywhere.
Sketch long_sketch(uint32_t seed, int zones);

// A line for each row, with the type of each cell.
std::string line_of(const tables::Cells& cells, size_t columns, size_t row);
Rows scanned(index::Index& index, const tables::Table& table);

void flip_byte(const std::string& path, uint64_t offset);

}  // namespace skein::test
