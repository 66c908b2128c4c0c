#include "collector/claim.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "collector/live_folders.hpp"
#include "store/framing.hpp"
#include "store/live_location.hpp"

namespace skein::collector {
namespace {

// Above all that are in use, so that the numbers tell the order. An empty file holds the place.
std::string reserve_numbered_name(const std::string& path) {
  const std::string stem = path + ".";
  uint64_t number = 0;
  std::error_code unreadable;
  for (const auto& entry :
       std::filesystem::directory_iterator(std::filesystem::path(path).parent_path(), unreadable)) {
    const std::string_view other = entry.path().native();
    if (other.starts_with(stem))
      number =
          std::max<uint64_t>(number, parse_number<uint32_t>(other.substr(stem.size())).value_or(0));
  }
  while (true) {
    std::string name = stem + std::to_string(++number);
    if (File(open(name.c_str(), O_CREAT | O_EXCL | O_CLOEXEC, recording_mode), name).is_open())
      return name;
    if (errno != EEXIST) throw file_error("create", name, errno);
  }
}

// With the buffers that a killed collector has left. Returns errno.
int move_trace(const std::string& from, const std::string& to) {
  const File buffers = store::open_live_buffers(File::open(from, O_RDONLY), O_RDONLY);
  if (rename(from.c_str(), to.c_str()) != 0) return errno;
  if (!buffers.is_open()) return 0;
  const std::string folder = store::folder_of_buffers(buffers);
  note_trace_in(folder, to);
  if (folder == store::live_folder_beside(from))
    rename(folder.c_str(), store::live_folder_beside(to).c_str());
  return 0;
}

std::string set_aside(const std::string& path) {
  std::string name = reserve_numbered_name(path);
  if (const int error = move_trace(path, name); error != 0) {
    unlink(name.c_str());
    throw Error("the earlier trace " + in_quotes(path) +
                    " cannot be renamed: " + std::generic_category().message(error),
                "choose another name with -o, or replace it with --force");
  }
  return name;
}

File open_and_lock(const std::string& path) {
  // Another collector may set the file aside between our opening and locking it.
  while (true) {
    File file = File::open(path, O_RDWR | O_CREAT, recording_mode);
    if (std::error_code unused; std::filesystem::is_other(path, unused)) {
      throw Error("cannot record into " + in_quotes(path) + ", which is not a regular file",
                  "name a file with -o");
    }
    if (!store::lock_for_recording(file)) {
      throw AlreadyRecording(in_quotes(path) + " is being recorded by another process",
                             "choose another name with -o, or end that recording with `skein ctl "
                             "FILE stop`");
    }
    if (is_at(file, path)) return file;
  }
}

}  // namespace

bool is_at(const File& file, const std::string& path) {
  struct stat own {};
  struct stat named {};
  return fstat(file.descriptor(), &own) == 0 && stat(path.c_str(), &named) == 0 &&
         own.st_dev == named.st_dev && own.st_ino == named.st_ino;
}

Claim claim_name(const std::string& path, bool force) {
  Claim claim = {open_and_lock(path), std::filesystem::canonical(path)};
  while (!force && claim.file.size() > 0) {
    if (!store::looks_like_store(claim.file.read_at(0, 4096))) {
      throw Error(in_quotes(path) + " exists, and is not a recording",
                  "choose another name, or replace it with the option --force");
    }
    claim.earlier = set_aside(claim.path);
    claim.file = open_and_lock(path);
  }
  if (claim.file.size() > 0) {
    if (const File buffers = store::open_live_buffers(claim.file, O_RDONLY); buffers.is_open())
      remove_live_folder(store::folder_of_buffers(buffers));
    claim.file.truncate(0);
  }
  fchmod(claim.file.descriptor(), recording_mode);
  return claim;
}

void Claim::withdraw() const {
  if (earlier.empty() || move_trace(earlier, path) != 0) unlink(path.c_str());
}

std::string Claim::notice() const {
  if (earlier.empty()) return "";
  return "skein: the earlier trace is now " + printable(shell_word(earlier)) + "\n";
}

}  // namespace skein::collector
