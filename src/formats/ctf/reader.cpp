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

// Babeltrace refuses a file that ends inside a packet. In a copy, this makes the last packet say
// that it ends there. Its sizes are the first two neighbouring numbers that can be such, as they
// are in the packets of Skein and LTTng. False if the file is whole, or is laid out otherwise.
bool copy_mended(const fs::path& from, const fs::path& to) {
  const File file = File::open(from, O_RDONLY);
  const uint64_t size = file.size();
  size_t sizes_at = 0;
  for (uint64_t at = 0; at < size;) {
    const std::string head = file.read_at(at, 96);
    const auto sizes_in = [&](size_t place) {
      return ByteReader(std::string_view(head).substr(place)).plain<std::array<uint64_t, 2>>();
    };
    for (size_t place = 4; at == 0 && sizes_at == 0 && place + 16 <= head.size(); place += 4) {
      const auto [content, packet] = sizes_in(place);
      if (content >= 8 * (place + 16) && content <= packet && packet % 8 == 0 &&
          packet < uint64_t{1} << 35)
        sizes_at = place;
    }
    if (sizes_at == 0) return false;
    const bool has_head = head.size() == 96;
    const auto [content, packet] = has_head ? sizes_in(sizes_at) : std::array<uint64_t, 2>{};
    if (has_head && packet < 8) return false;
    if (has_head && at + packet / 8 <= size) {
      at += packet / 8;
      continue;
    }
    fs::copy_file(from, to);
    fs::permissions(to, fs::perms::owner_all);
    const File copy = File::open(to, O_WRONLY);
    const uint64_t left = 8 * (size - at);
    if (has_head)
      copy.write_at(at + sizes_at, bytes_of(std::array{std::min(content, left), left}));
    else
      copy.truncate(at);
    return true;
  }
  return false;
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
        for (const std::string& folder : group) read_files(folder, visit);
        continue;
      }
      if (is_own) for_each_message(group, is_entity_stream, visit);
      for_each_message(
          group, [&](std::string_view name) { return !is_own || !is_entity_stream(name); }, visit);
    }
    return std::move(import_);
  }

 private:
  void read_files(const std::string& folder, const std::function<void(const bt_message*)>& visit) {
    for (const fs::path& file : stream_files(folder)) {
      const DraftPath view("-");
      fs::create_directory(view.path());
      fs::create_symlink(folder + "/metadata", view.path() + "/metadata");
      const bool is_cut = copy_mended(file, view.path() + "/stream");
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
  for (const std::string& folder : folders) {
    if (metadata_head(folder).starts_with('\x1e'))
      throw Error(in_quotes(folder) + " is a trace in CTF 2",
                  "Skein reads CTF 1.8, which babeltrace 2.1 can make of it");
  }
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
