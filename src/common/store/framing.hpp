// The outer layer of a .skein file: a header, then checksummed blocks. See
// docs/internals/file-format.md.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/file.hpp"
#include "model/time_range.hpp"

namespace skein::store {

constexpr uint32_t format_version = 1;
constexpr size_t file_header_size = 16;
constexpr size_t max_block_size = size_t{128} << 20;

enum class BlockKind : uint32_t { events = 1, live_buffers = 2, spans = 3 };

std::string file_header();

// From the first bytes of a file. A damaged header is forgiven if a block follows it.
bool looks_like_store(std::string_view head);

// A whole block, ready to append.
std::string frame_block(BlockKind kind, TimeRange range, std::string_view payload);
std::string_view payload_of(std::string_view block);

// Walks through the blocks in a stretch of a file, and past whatever is not one.
class BlockScanner {
 public:
  enum class Found {
    block,
    damage,   // bytes that are no block, or a block that fails its checksum
    cut_off,  // the beginning of a block, and then the end
  };

  struct Item {
    Found found;
    uint64_t offset;
    BlockKind kind;
    TimeRange range;           // empty if unknown
    std::string_view payload;  // until the next call
    uint64_t checksum;         // of that
  };

  BlockScanner(const File& file, uint64_t start, uint64_t end)
      : file_(file), offset_(start), end_(end) {}

  std::optional<Item> next();
  [[nodiscard]] uint64_t offset() const { return offset_; }

 private:
  [[nodiscard]] uint64_t find_header(uint64_t from) const;

  const File& file_;
  uint64_t offset_;
  uint64_t end_;
  std::string payload_;
};

// Whether the file's header is intact. Throws an Error if it names a version that we cannot read.
bool check_file_header(const File& file);

}  // namespace skein::store
