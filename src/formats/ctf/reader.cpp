#include "formats/ctf/reader.hpp"

#include <fcntl.h>

#include <filesystem>

#include "base/bytes.hpp"
#include "base/error.hpp"
#include "base/output.hpp"
#include "formats/ctf/folders.hpp"
#include "formats/ctf/foreign_events.hpp"
#include "formats/ctf/metadata.hpp"
#include "formats/ctf/own_events.hpp"
#include "formats/ctf/stream.hpp"

namespace skein::ctf {
namespace {

namespace fs = std::filesystem;
using Folders = std::vector<std::string>;

bool is_entity_stream(std::string_view name) {
  return name.ends_with("_entities");
}

// Entity streams first.
std::vector<fs::path> stream_files(const std::string& folder) {
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    if (entry.is_regular_file() && name != "metadata" && !name.starts_with('.'))
      files.push_back(entry.path());
  }
  std::ranges::sort(files, {}, [](const fs::path& file) {
    return std::pair(!is_entity_stream(file.native()), file);
  });
  return files;
}

using Sizes = std::array<uint64_t, 2>;  // of a packet's content and of all of it, in bits
constexpr size_t head_size = 96;

Sizes sizes_in(std::string_view head, size_t place) {
  return ByteReader(head.substr(place)).plain<Sizes>();
}

// The first two neighbouring numbers that can be the sizes, as they are for LTTng. 0 if none can.
size_t guess_place_of_sizes(std::string_view head) {
  for (size_t place = 4; place + sizeof(Sizes) <= head.size(); place += 4) {
    const auto [content, packet] = sizes_in(head, place);
    if (content >= 8 * (place + sizeof(Sizes)) && content <= packet && packet % 8 == 0 &&
        packet < uint64_t{1} << 35)
      return place;
  }
  return 0;
}

// Babeltrace refuses a file that ends inside a packet. In a copy, this makes the last packet say
// that it ends there. False if the file is whole, or is not understood.
bool copy_mended(const fs::path& from, const fs::path& to, bool is_own) {
  const File file = File::open(from, O_RDONLY);
  const std::string first = file.read_at(0, head_size);
  const size_t place = is_own && first.starts_with(bytes_of(packet_magic))
                           ? Stream::sizes_at
                           : guess_place_of_sizes(first);
  for (uint64_t at = 0, size = file.size(); place != 0 && at < size;) {
    const std::string head = file.read_at(at, head_size);
    const bool has_head = head.size() == head_size;
    const auto [content, packet] = has_head ? sizes_in(head, place) : Sizes{0, UINT64_MAX};
    if (packet < 8) return false;
    if (packet / 8 <= size - at) {
      at += packet / 8;
      continue;
    }
    fs::copy_file(from, to);
    fs::permissions(to, fs::perms::owner_all);
    const File copy = File::open(to, O_WRONLY);
    const uint64_t left = 8 * (size - at);
    if (has_head) copy.write_at(at + place, bytes_of(Sizes{std::min(content, left), left}));
    if (!has_head) copy.truncate(at);
    return true;
  }
  return false;
}

// Babeltrace would loop for ever on a packet of metadata that is cut short.
void check_metadata(const std::string& folder) {
  const File file = File::open(folder + "/metadata", O_RDONLY);
  const std::string start = file.read_at(0, 1);
  if (start == "\x1e")
    throw Error(in_quotes(folder) + " is a trace in CTF 2",
                "Skein reads CTF 1.8, which babeltrace 2.1 can make of it");
  constexpr size_t packet_head_size = 37;
  constexpr size_t sizes_at = 24;
  for (uint64_t at = 0, size = file.size(); start != "/" && at < size;) {
    std::string head = file.read_at(at, packet_head_size);
    head.resize(packet_head_size);
    auto sizes =
        ByteReader(std::string_view(head).substr(sizes_at)).plain<std::array<uint32_t, 2>>();
    for (uint32_t& bits : sizes) bits = start == "\x75" ? __builtin_bswap32(bits) : bits;
    if (sizes[0] / 8 < packet_head_size || sizes[0] / 8 > size - at || sizes[1] < sizes[0])
      throw Error(in_quotes(file.path()) + " is cut short or damaged at byte " + std::to_string(at),
                  "copy the trace again");
    at += sizes[1] / 8;
  }
}

class InputReader {
 public:
  InputReader(const Input& input, const Folders& folders) : input_(input) {
    for (const std::string& folder : folders) {
      for (const fs::path& file : stream_files(folder)) bytes_ += fs::file_size(file);
    }
  }

  // Babeltrace gives up on a whole trace for one bad file, so then each is read by itself.
  std::unique_ptr<Import> read(const std::vector<Folders>& groups, bool file_by_file) {
    import_ = std::make_unique<Import>();
    Key key_offset = 0;
    for (const Folders& group : groups) {
      const bool is_own = is_own_metadata(metadata_head(group[0]));
      OwnEvents own(*import_, std::exchange(key_offset, mix(key_offset, 1)));
      ForeignEvents foreign(*import_);
      const auto visit = [&](const bt_message* message) {
        is_own ? own.add(message) : foreign.add(message);
        note_progress();
      };
      if (file_by_file) {
        for (const std::string& folder : group) read_files(folder, is_own, visit);
        continue;
      }
      if (is_own) for_each_message(group, is_entity_stream, visit);
      for_each_message(
          group, [&](std::string_view name) { return !is_own || !is_entity_stream(name); }, visit);
    }
    return std::move(import_);
  }

 private:
  void read_files(const std::string& folder, bool is_own,
                  const std::function<void(const bt_message*)>& visit) {
    for (const fs::path& file : stream_files(folder)) {
      const DraftPath view("-");
      fs::create_directory(view.path());
      fs::create_symlink(folder + "/metadata", view.path() + "/metadata");
      const bool is_cut = copy_mended(file, view.path() + "/stream", is_own);
      if (!is_cut) fs::create_symlink(file, view.path() + "/stream");
      const std::string name = in_quotes(file.filename().native());
      import_->findings.add(
          "cut_short", is_cut ? 1 : 0,
          "The stream " + name + " ends inside a packet; all before that was read.");
      try {
        for_each_message(
            {view.path()}, [](std::string_view /*name*/) { return true; }, visit);
      } catch (const Malformed& problem) {
        import_->findings.add(
            "damaged_stream", is_cut ? 0 : 1,
            name + " is no stream, or could not be read to its end: " + problem.what());
      }
    }
  }

  // Babeltrace does not tell how far it is, so this assumes events of a usual size.
  void note_progress() {
    constexpr double usual_size = 60;
    if (++messages_ % 4096 == 0)
      input_.progress(std::min(
          usual_size * static_cast<double>(messages_) / static_cast<double>(bytes_ + 1), 0.99));
  }

  const Input& input_;
  std::unique_ptr<Import> import_;
  uint64_t bytes_ = 0;
  uint64_t messages_ = 0;
};

}  // namespace

std::unique_ptr<Source> open_source(const Input& input) {
  const Folders folders = trace_folders(input);
  for (const std::string& folder : folders) check_metadata(folder);
  const std::vector<Folders> groups = group_traces(folders);
  InputReader reader(input, folders);
  try {
    return reader.read(groups, false);
  } catch (const Malformed& problem) {
    std::unique_ptr<Import> rest = reader.read(groups, true);
    if (!rest->time_range().empty() || rest->catalog.threads.size() > 0) return rest;
    throw Error("cannot read the CTF trace " + in_quotes(input.path) + ": " + problem.what(),
                "`babeltrace2 FOLDER` tells more");
  }
}

}  // namespace skein::ctf
