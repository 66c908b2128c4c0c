// The walk over CTF's packets that comes before Babeltrace. An input is one file of a trace, and is
// taken both as a stream and as the metadata.
#include <filesystem>

#include "base/bytes.hpp"
#include "formats/ctf/mending.hpp"
#include "fuzz/targets.hpp"
#include "fuzz/use.hpp"
#include "io/formats.hpp"
#include "support/scratch.hpp"

namespace skein::fuzz {
namespace {

bool walk_packets(std::string_view input) {
  const std::string path = saved("metadata", input);
  const std::string copy = scratch_path("mended");
  for (const bool is_own : {true, false}) {
    std::filesystem::remove(copy);
    ctf::check_packets(path, is_own, copy);
    if (std::filesystem::file_size(copy) > input.size())
      throw std::logic_error("mending made a stream longer");
  }
  ctf::check_metadata(std::filesystem::path(path).parent_path());
  return true;
}

// LTTng's metadata comes in packets, each with a head of 37 bytes.
std::string in_packet(std::string_view text) {
  constexpr uint32_t magic = 0x75D11D57;
  const auto bits = static_cast<uint32_t>(8 * (37 + text.size()));
  std::string packet(bytes_of(magic));
  packet.append(20, '\0').append(bytes_of(bits)).append(bytes_of(bits));
  return packet.append(5, '\0').append(text);
}

std::vector<std::string> files_of_a_ctf_trace() {
  const std::string folder = scratch_path("sample.ctf");
  replay_file(sample_paths().back(), *io::create_trace(folder, "ctf", {.packet_size = 512}));
  std::vector<std::string> files = {in_packet("/* CTF 1.8 */") + in_packet("trace {};")};
  for (const auto& file : std::filesystem::directory_iterator(folder))
    files.push_back(test::read_file(file.path()));
  return files;
}

}  // namespace

const Target ctf_target = {"ctf", walk_packets, files_of_a_ctf_trace};

}  // namespace skein::fuzz
