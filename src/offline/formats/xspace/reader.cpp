#include "formats/xspace/reader.hpp"

#include <fcntl.h>
#include <protozero/exception.hpp>

#include "base/error.hpp"
#include "formats/folder_search.hpp"
#include "formats/xspace/to_model.hpp"
#include "model/values.hpp"

namespace skein::xspace {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view file_ending = ".xplane.pb";
enum SpaceField : uint8_t { space_plane = 1, space_error, space_warning, space_host };

// Returns what stopped it; empty if nothing did.
std::string damage_in(const std::function<void()>& read) {
  try {
    read();
    return {};
  } catch (const Malformed& problem) {
    return problem.what();
  } catch (const protozero::exception& problem) {
    return problem.what();
  }
}

Host host_of(Messages& messages, Key process) {
  Host host = {.process = process};
  damage_in([&] {
    messages.for_each_field(messages.whole_file(), [&](const Stored& field) {
      if (field.number == space_host) host.name = messages.load(field);
      if (field.number != space_plane) return;
      Plane plane(messages, field);
      if (plane.name() != "Task Environment") return;
      plane.read_metadata();
      const Nanos start = integer_of(plane.stats(), "profile_start_time").value_or(0);
      if (start > 0 && start < time_limit) host.start = start;
    });
  });
  return host;
}

// A plane's names follow its events, so one that is cut off is of no use.
void read_file(const File& file, Key process, Import& import, ToModel& model,
               const std::function<void(double)>& progress) {
  Messages messages(file);
  const Host host = host_of(messages, process);
  import.catalog.processes[process].name = host.name;
  if (import.catalog.info.unix_offset == 0) import.catalog.info.unix_offset = host.start;
  const Stored whole = messages.whole_file();
  const std::string cut = damage_in([&] {
    messages.for_each_field(whole, [&](const Stored& field) {
      if (field.number == space_error || field.number == space_warning) {
        import.findings.add(field.number == space_error ? "skipped_events" : "not_read", 1,
                            "The profiler left errors or warnings in the file, which XProf shows.");
      }
      if (field.number != space_plane) return;
      const std::string damage = damage_in([&] {
        Plane plane(messages, field);
        model.add(host, plane);
      });
      import.findings.add("skipped_events", damage.empty() ? 0 : 1,
                          "A plane is damaged (" + damage + "), and its rest was left out.");
      progress(static_cast<double>(field.end) / static_cast<double>(whole.end));
    });
  });
  if (cut.empty()) return;
  if (!import.has_events()) {
    throw Error("cannot read the XSpace " + in_quotes(file.path()) + ": " + cut,
                "copy or download it again");
  }
  import.findings.add(
      "cut_short", 1,
      "The profile breaks off (" + cut + "); the whole planes before that were read.");
}

// Each profile is a folder that is named for its time, with a file for each host.
std::vector<fs::path> newest_profile(const Input& input, Findings& findings) {
  std::vector<fs::path> files = files_in(input, file_ending);
  const auto run_of = [](const fs::path& file) { return file.parent_path().filename(); };
  fs::path newest;
  for (const fs::path& file : files) newest = std::max(newest, run_of(file));
  const size_t older =
      std::erase_if(files, [&](const fs::path& file) { return run_of(file) != newest; });
  findings.add("not_read", older,
               "The folder holds other profiles than " + in_quotes(newest.native()) +
                   ", which is the last by name. Name one to read it.");
  return files;
}

}  // namespace

// The first plane begins with its name, or with its id and then the name.
bool recognises(const Input& input) {
  if (!input.file.is_open()) return !files_in(input, file_ending).empty();
  if (!input.head.starts_with('\n')) return false;
  std::string_view name;
  damage_in([&] {
    ByteReader bytes(std::string_view(input.head).substr(1));
    bytes.varint();
    uint64_t tag = bytes.varint();
    if (tag == 0x08) tag = (bytes.varint(), bytes.varint());
    if (tag == 0x12) name = bytes.sized();
  });
  return name.starts_with("/host:") || name.starts_with("/device:") || name.starts_with("#Chip") ||
         name == "Task Environment" || name == "Host CPUs";
}

std::unique_ptr<Feed> open_feed(const Input& input) {
  auto import = std::make_unique<Import>();
  import->trust_edges();
  ToModel model(*import, input.wants_args);
  if (input.file.is_open()) read_file(input.file, 1, *import, model, input.progress);
  const std::vector<fs::path> files = newest_profile(input, import->findings);
  for (size_t i = 0; i < files.size(); ++i) import->catalog.processes[i + 1];
  for (size_t i = 0; i < files.size(); ++i) {
    read_file(File::open(files[i], O_RDONLY), i + 1, *import, model, [&](double done) {
      input.progress((static_cast<double>(i) + done) / static_cast<double>(files.size()));
    });
  }
  model.finish();
  return import;
}

}  // namespace skein::xspace
