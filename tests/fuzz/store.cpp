// The .skein file. No mutation gets past its checksums and its compression, so an input is either a
// file, or what a file holds without those: for each block its time range, and then its sections
// as a number and sized bytes each, up to a number 0.
#include "base/bytes.hpp"
#include "fuzz/targets.hpp"
#include "fuzz/use.hpp"
#include "store/compression.hpp"
#include "store/framing.hpp"
#include "support/scratch.hpp"

#include <fcntl.h>

namespace skein::fuzz {
namespace {

std::string sealed(std::string_view input) {
  static store::Compressor compressor;
  std::string file = store::file_header();
  try {
    for (ByteReader reader(input); !reader.at_end();) {
      const auto range = reader.plain<TimeRange>();
      std::string payload;
      while (const uint64_t section = reader.at_end() ? 0 : reader.varint()) {
        append_varint(payload, section);
        append_sized(payload, compressor.compress(reader.sized(), store::Effort::frequencies));
      }
      file += store::frame_block(store::BlockKind::events, range, payload);
    }
  } catch (const Malformed&) {
    return file;  // of the blocks so far
  }
  return file;
}

std::vector<std::string> unsealed_blocks(const std::string& path) {
  std::vector<std::string> blocks;
  const File file = File::open(path, O_RDONLY);
  store::BlockScanner scanner(file, store::file_header_size, file.size());
  store::Decompressor decompressor;
  while (const auto item = scanner.next()) {
    if (item->kind != store::BlockKind::events) continue;
    std::string& block = blocks.emplace_back(bytes_of(item->range));
    std::string bytes;
    for (ByteReader reader(item->payload); !reader.at_end(); append_sized(block, bytes)) {
      append_varint(block, reader.varint());
      decompressor.decompress(reader.sized(), store::max_block_size, bytes);
    }
    append_varint(block, 0);
  }
  return blocks;
}

bool read_store(std::string_view input) {
  use_trace(saved("store", store::looks_like_store(input) ? std::string(input) : sealed(input)),
            input.size());
  return true;
}

std::vector<std::string> store_seeds() {
  std::vector<std::string> seeds;
  for (const std::string& path : sample_paths()) {
    std::string whole;
    for (const std::string& block : unsealed_blocks(path)) whole += seeds.emplace_back(block);
    seeds.push_back(whole);
  }
  seeds.push_back(test::read_file(sample_paths().back()));
  return seeds;
}

}  // namespace

const Target store_target = {"store", read_store, store_seeds};

}  // namespace skein::fuzz
