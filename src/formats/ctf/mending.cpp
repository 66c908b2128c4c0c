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

void check_metadata(const std::string& folder) {
  const File file = File::open(folder + "/metadata", O_RDONLY);
  const char first = file.read_at(0, 1)[0];
  constexpr size_t major_version_at = 35;
  const bool is_in_packets = first != '/' && first != '\x1e';
  if (!reads_version_2() &&
      (first == '\x1e' || (is_in_packets && file.read_at(major_version_at, 1) == "\2"))) {
    throw Error(
        in_quotes(folder) + " is a trace in CTF 2, and this libbabeltrace2 is older than 2.1",
        "install a newer one, or record with `lttng create --trace-format=ctf-1.8`");
  }
  constexpr size_t packet_head_size = 37;
  constexpr size_t sizes_at = 24;
  constexpr char big_endian_start = 0x75;
  for (uint64_t at = 0, size = file.size(); is_in_packets && at < size;) {
    std::string head = file.read_at(at, packet_head_size);
    head.resize(packet_head_size);
    auto sizes =
        ByteReader(std::string_view(head).substr(sizes_at)).plain<std::array<uint32_t, 2>>();
    for (uint32_t& bits : sizes) bits = first == big_endian_start ? __builtin_bswap32(bits) : bits;
    if (sizes[0] / 8 < packet_head_size || sizes[0] / 8 > size - at || sizes[1] < sizes[0])
      throw Error(in_quotes(file.path()) + " is cut short or damaged at byte " + std::to_string(at),
                  "copy the trace again");
    at += sizes[1] / 8;
  }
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
