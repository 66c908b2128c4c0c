#include "formats/ctf/mending.hpp"

#include <fcntl.h>

#include <algorithm>
#include <array>

#include "base/bytes.hpp"
#include "base/error.hpp"
#include "formats/ctf/babeltrace.hpp"
#include "formats/ctf/stream.hpp"

namespace skein::ctf {
namespace {

using Sizes = std::array<uint64_t, 2>;  // of a packet's content and of all of it, in bits
constexpr size_t head_size = 96;

// Zeros unless they can be the sizes.
Sizes sizes_in(std::string_view head, size_t place) {
  if (head.size() < place + sizeof(Sizes) || !head.starts_with(bytes_of(packet_magic))) return {};
  const auto [content, packet] = ByteReader(head.substr(place)).plain<Sizes>();
  const bool fit = content >= 8 * (place + sizeof(Sizes)) && content <= packet && packet % 8 == 0 &&
                   packet < uint64_t{1} << 35;
  return fit ? Sizes{content, packet} : Sizes{};
}

// The first two neighbouring numbers that can be the sizes, and that the file bears out. 0 if none.
size_t guess_place_of_sizes(const File& file) {
  const std::string head = file.read_at(0, head_size);
  for (size_t place = 4; place < head.size(); place += 4) {
    const uint64_t packet = sizes_in(head, place)[1] / 8;
    if (packet != 0 &&
        (packet % 4096 == 0 || sizes_in(file.read_at(packet, head_size), place)[1] != 0))
      return place;
  }
  return 0;
}

void copy_range(const File& from, uint64_t start, uint64_t size, const File& to) {
  constexpr uint64_t piece = uint64_t{1} << 20;
  for (uint64_t done = 0; done < size; done += piece)
    to.write(from.read_at(start + done, std::min(piece, size - done)));
}

}  // namespace

std::string check_metadata(const std::string& folder) {
  const File file = File::open(folder + "/metadata", O_RDONLY);
  constexpr char start_of_version_2 = '\x1e';
  constexpr char big_endian_start = 0x75;
  const char first = file.read_at(0, 1)[0];
  const bool is_in_packets = first != '/' && first != start_of_version_2;
  std::string unpacked;
  for (uint64_t at = 0, size = file.size(); is_in_packets && at < size;) {
    std::string head = file.read_at(at, 44);
    head.resize(44);
    const auto bytes_at = [&](size_t place) {
      const auto bits = ByteReader(std::string_view(head).substr(place)).plain<uint32_t>();
      return (first == big_endian_start ? __builtin_bswap32(bits) : bits) / 8;
    };
    // The head of version 2 says how long it is.
    const uint32_t text_at = head[35] == 2 ? bytes_at(40) : 37;
    const uint32_t content = bytes_at(24);
    const uint32_t packet = bytes_at(28);
    if (text_at < 37 || content < text_at || content > size - at || packet < content)
      throw Error(in_quotes(file.path()) + " is cut short or damaged at byte " + std::to_string(at),
                  "copy the trace again");
    if (!unpacked.empty() || (at == 0 && file.read_at(text_at, 1).starts_with(start_of_version_2)))
      unpacked += file.read_at(at + text_at, content - text_at);
    at += packet;
  }
  if ((first == start_of_version_2 || !unpacked.empty()) && !reads_version_2()) {
    throw Error(
        in_quotes(folder) + " is a trace in CTF 2, and this libbabeltrace2 is older than 2.1",
        "install a newer one, or record with `lttng create --trace-format=ctf-1.8`");
  }
  return unpacked;
}

Flaws check_packets(const std::string& path, bool is_own, const std::string& copy_path) {
  const File file = File::open(path, O_RDONLY);
  const File copy = copy_path.empty() ? File() : File::open(copy_path, O_WRONLY | O_CREAT | O_EXCL);
  const size_t place = is_own ? Stream::sizes_at : guess_place_of_sizes(file);
  Flaws flaws;
  uint64_t step = 4096;  // past a bad packet: as far as past the one before
  for (uint64_t at = 0, size = file.size(); place != 0 && at < size; at += step) {
    const auto [content, packet] = sizes_in(file.read_at(at, head_size), place);
    if (packet == 0) {
      (size - at < head_size && at > 0 ? flaws.is_cut : flaws.has_bad_packets) = true;
      continue;
    }
    step = std::min(packet / 8, size - at);
    flaws.is_cut = step < packet / 8;
    if (!copy.is_open() || step < head_size) continue;
    copy_range(file, at, step, copy);
    copy.write_at(copy.size() - step + place,
                  bytes_of(Sizes{std::min(content, 8 * step), 8 * step}));
  }
  return flaws;
}

}  // namespace skein::ctf
