#include "formats/ctf/reader.hpp"

#include <fcntl.h>

#include <filesystem>
#include <list>

#include "base/bytes.hpp"
#include "base/drafts.hpp"
#include "base/error.hpp"
#include "formats/ctf/folders.hpp"
#include "formats/ctf/foreign_events.hpp"
#include "formats/ctf/mending.hpp"
#include "formats/ctf/metadata.hpp"
#include "formats/ctf/own_events.hpp"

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

class InputReader {
 public:
  InputReader(const Input& input, const Folders& folders) : input_(input) {
    for (const std::string& folder : folders) {
      const bool is_own = is_own_metadata(metadata_head(folder));
      for (const fs::path& file : stream_files(folder)) {
        bytes_ += fs::file_size(file);
        has_flaws_ |= check_packets(file, is_own).any();
      }
    }
  }

  [[nodiscard]] bool has_flaws() const { return has_flaws_; }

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
      } else {
        read_group(group, is_own, visit);
      }
      foreign.finish();
    }
    return std::move(import_);
  }

 private:
  static void read_group(const Folders& group, bool is_own,
                         const std::function<void(const bt_message*)>& visit) {
    if (is_own) for_each_message(group, is_entity_stream, visit);
    for_each_message(
        group, [&](std::string_view name) { return !is_own || !is_entity_stream(name); }, visit);
  }

  void read_files(const std::string& folder, bool is_own,
                  const std::function<void(const bt_message*)>& visit) {
    for (const fs::path& file : stream_files(folder)) {
      const DraftPath view("-");
      fs::create_directory(view.path());
      fs::create_symlink(folder + "/metadata", view.path() + "/metadata");
      const Flaws flaws = check_packets(file, is_own);
      if (flaws.any()) check_packets(file, is_own, view.path() + "/stream");
      if (!flaws.any()) fs::create_symlink(file, view.path() + "/stream");
      const std::string name = in_quotes(file.filename().native());
      import_->findings.add(
          "cut_short", flaws.is_cut ? 1 : 0,
          "The stream " + name + " ends inside a packet; all before that was read.");
      import_->findings.add("damaged_stream", flaws.has_bad_packets ? 1 : 0,
                            name + " is no stream, or has damaged packets, which were left out.");
      try {
        for_each_message(
            {view.path()}, [](std::string_view /*name*/) { return true; }, visit);
      } catch (const Malformed& problem) {
        import_->findings.add(
            "damaged_stream", flaws.any() ? 0 : 1,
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
  bool has_flaws_ = false;
  uint64_t bytes_ = 0;
  uint64_t messages_ = 0;
};

}  // namespace

std::unique_ptr<Feed> open_feed(const Input& input) {
  load_babeltrace();
  Folders folders = trace_folders(input);
  std::list<DraftPath> views;
  for (std::string& folder : folders) {
    const std::string unpacked = check_metadata(folder);
    if (unpacked.empty()) continue;
    const fs::path view = views.emplace_back("-").path();
    fs::create_directory(view);
    File::open(view / "metadata", O_WRONLY | O_CREAT | O_EXCL).write(unpacked);
    for (const fs::path& file : stream_files(folder))
      fs::create_symlink(file, view / file.filename());
    folder = view;
  }
  const std::vector<Folders> groups = group_traces(folders);
  InputReader reader(input, folders);
  std::string problem = "none of its packets is whole";
  try {
    if (!reader.has_flaws()) return reader.read(groups, false);
  } catch (const Malformed& failure) {
    problem = failure.what();
  }
  std::unique_ptr<Import> rest = reader.read(groups, true);
  if (!rest->time_range().empty() || rest->catalog.threads.size() > 0) return rest;
  throw Error("cannot read the CTF trace " + in_quotes(input.path) + ": " + problem,
              "`babeltrace2 FOLDER` tells more");
}

}  // namespace skein::ctf
