#include "store/framing.hpp"

#include <xxhash.h>

#include "base/bytes.hpp"
#include "base/error.hpp"

namespace skein::store {
namespace {

// The first byte is not ASCII, and the line ending shows a transfer in text mode.
constexpr std::string_view file_magic = "\x89SKEIN\r\n";
constexpr std::string_view block_magic = "\x89SKB";

struct BlockHeader {
  uint32_t magic;
  BlockKind kind;
  TimeRange range;
  uint64_t payload_checksum;
  uint32_t payload_size;
  uint32_t checksum;  // of all that comes before
};
static_assert(sizeof(BlockHeader) == 40);

uint64_t checksum_of(std::string_view bytes) {
  return XXH3_64bits(bytes.data(), bytes.size());
}

// Both kinds of header end in the low half of the checksum of their other bytes.
uint32_t header_checksum(std::string_view header) {
  return static_cast<uint32_t>(checksum_of(header.substr(0, header.size() - sizeof(uint32_t))));
}

bool is_intact(std::string_view bytes, std::string_view magic, size_t header_size) {
  return bytes.size() >= header_size && bytes.starts_with(magic) &&
         bytes.substr(0, header_size)
             .ends_with(bytes_of(header_checksum(bytes.substr(0, header_size))));
}

std::optional<BlockHeader> parse_block_header(std::string_view bytes) {
  if (!is_intact(bytes, block_magic, sizeof(BlockHeader))) return std::nullopt;
  auto header = ByteReader(bytes).plain<BlockHeader>();
  if (header.range.empty()) header.range = {};  // any other would stretch what includes it
  const bool is_in_range = header.range.start > -time_limit && header.range.end < time_limit;
  if (header.payload_size > max_block_size || !is_in_range) return std::nullopt;
  return header;
}

}  // namespace

std::string file_header() {
  std::string header(file_magic);
  header += bytes_of(format_version);
  header += bytes_of(static_cast<uint32_t>(checksum_of(header)));
  return header;
}

bool looks_like_store(std::string_view head) {
  return head.starts_with(file_magic) || (!head.empty() && file_magic.starts_with(head)) ||
         (head.size() > file_header_size && parse_block_header(head.substr(file_header_size)));
}

bool check_file_header(const File& file) {
  const std::string header = file.read_at(0, file_header_size);
  if (!is_intact(header, file_magic, file_header_size)) return false;
  const auto version = ByteReader(header.substr(file_magic.size())).plain<uint32_t>();
  if (version > format_version) {
    throw Error(in_quotes(file.path()) + " has format version " + std::to_string(version) +
                    ", and this Skein reads up to " + std::to_string(format_version),
                "use a newer Skein");
  }
  return true;
}

std::string frame_block(BlockKind kind, TimeRange range, std::string_view payload) {
  BlockHeader header = {ByteReader(block_magic).plain<uint32_t>(), kind, range,
                        checksum_of(payload), static_cast<uint32_t>(payload.size())};
  header.checksum = header_checksum(bytes_of(header));
  std::string block(bytes_of(header));
  block += payload;
  return block;
}

std::string_view payload_of(std::string_view block) {
  return block.substr(sizeof(BlockHeader));
}

std::optional<BlockScanner::Item> BlockScanner::next() {
  if (offset_ >= end_) return std::nullopt;
  Item item = {Found::cut_off, offset_};
  const uint64_t left = end_ - offset_;
  const auto header = parse_block_header(file_.read_at(offset_, sizeof(BlockHeader)));

  if (left < sizeof(BlockHeader) || (header && left - sizeof(BlockHeader) < header->payload_size)) {
    offset_ = end_;
  } else if (!header) {
    item.found = Found::damage;
    offset_ = find_header(offset_ + 1);
  } else {
    payload_.resize(header->payload_size);
    payload_.resize(file_.read_at(offset_ + sizeof(BlockHeader), payload_));
    const bool is_whole = checksum_of(payload_) == header->payload_checksum;
    item = {is_whole ? Found::block : Found::damage,
            offset_,
            header->kind,
            header->range,
            payload_,
            header->payload_checksum};
    // If bytes went missing, the next block begins inside what this one claims.
    offset_ = is_whole ? offset_ + sizeof(BlockHeader) + header->payload_size
                       : find_header(offset_ + sizeof(BlockHeader));
  }
  return item;
}

uint64_t BlockScanner::find_header(uint64_t from) const {
  constexpr size_t stride = size_t{64} << 10;
  for (; from < end_; from += stride) {
    const std::string window = file_.read_at(from, stride + sizeof(BlockHeader));
    for (size_t at = window.find(block_magic); at < stride; at = window.find(block_magic, at + 1)) {
      if (parse_block_header(std::string_view(window).substr(at))) return std::min(from + at, end_);
    }
  }
  return end_;
}

}  // namespace skein::store
