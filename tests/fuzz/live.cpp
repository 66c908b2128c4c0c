// The live buffers that a killed recording leaves. Their file is megabytes of zeros but for a few
// places, so an input lists those: each is an offset of four bytes, and sized bytes.
#include <fcntl.h>

#include <filesystem>

#include "base/bytes.hpp"
#include "fuzz/targets.hpp"
#include "fuzz/use.hpp"
#include "io/input.hpp"
#include "live/layout.hpp"
#include "support/scratch.hpp"

namespace skein::fuzz {
namespace {

std::string killed_path() {
  return test::in_source("tests/compat/release-1/killed.skein");
}

bool recover_from(std::string_view input) {
  static const std::string trace = saved("killed", test::read_file(killed_path()));
  constexpr uint64_t size = live::chunk_offset(64);
  std::filesystem::create_directory(trace + ".live");
  const File buffers = File::open(trace + ".live/buffers", O_RDWR | O_CREAT | O_TRUNC);
  try {
    for (ByteReader reader(input); !reader.at_end();) {
      const uint64_t offset = reader.plain<uint32_t>() % size;
      buffers.write_at(offset, reader.sized());
    }
  } catch (const Malformed&) {
    return false;
  }
  buffers.truncate(size);
  use_trace(trace, input.size());
  return true;
}

std::vector<std::string> live_seeds() {
  const File file = io::open_input(killed_path() + ".buffers.zst", {}).file;
  const std::string bytes = file.read_at(0, file.size());
  const std::string gap(256, '\0');
  std::string seed;
  for (size_t end = 0, start = 0; (start = bytes.find_first_not_of('\0', end)) < bytes.size();) {
    end = std::min(bytes.find(gap, start), bytes.size());
    seed += bytes_of(static_cast<uint32_t>(start));
    append_sized(seed, std::string_view(bytes).substr(start, end - start));
  }
  return {seed};
}

}  // namespace

const Target live_target = {"live", recover_from, live_seeds};

}  // namespace skein::fuzz
