#include "base/drafts.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <random>

#include "base/error.hpp"
#include "base/output.hpp"

namespace skein {
namespace {

namespace fs = std::filesystem;

bool is_stream(const std::string& path) {
  std::error_code unused;
  return path == "-" || fs::is_other(fs::status(path, unused));
}

// Absolute, and with links followed.
fs::path writable_target(const std::string& path) {
  std::error_code error;
  // Renaming would replace a read-only file without a word.
  if (fs::exists(path, error) && access(path.c_str(), W_OK) != 0)
    throw file_error("write", path, errno);
  const fs::path whole = fs::weakly_canonical(fs::absolute(path, error), error);
  if (error) throw file_error("write", path, error.value());
  return whole.has_filename() ? whole : whole.parent_path();
}

// Nobody else has it, so a janitor can stand ready before anything is there.
std::string hidden_name_in(const fs::path& folder) {
  std::random_device random;
  return folder / (".skein-" + std::to_string(uint64_t{random()} << 32 | random()));
}

// Where the group cannot be kept, its rights must not pass to ours.
void inherit_rights(const std::string& target, const File& draft) {
  struct stat old {};
  if (stat(target.c_str(), &old) != 0) return;
  const bool keeps_group = fchown(draft.descriptor(), old.st_uid, old.st_gid) == 0 ||
                           fchown(draft.descriptor(), static_cast<uid_t>(-1), old.st_gid) == 0;
  fchmod(draft.descriptor(), old.st_mode & (keeps_group ? 0777 : 0707));
}

}  // namespace

DraftFile::DraftFile(const std::string& target, mode_t mode) : target_(writable_target(target)) {
  const fs::path folder = fs::path(target_).parent_path();
  hidden_name_ = hidden_name_in(folder);
  int descriptor = -1;
  if (access("/proc/self/fd", X_OK) == 0)
    descriptor = open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
  if (descriptor < 0) {
    janitor_.emplace(hidden_name_);
    descriptor = open(hidden_name_.c_str(), O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, mode);
    if (descriptor < 0) throw file_error("write", target, errno);
  }
  file_ = File(descriptor, target);
  inherit_rights(target_, file_);
}

void DraftFile::commit() {
  // A network file system reports a failed write only when a descriptor is closed.
  File(dup(file_.descriptor()), file_.path()).close();
  const std::string self = "/proc/self/fd/" + std::to_string(file_.descriptor());
  if (!janitor_ &&
      linkat(AT_FDCWD, self.c_str(), AT_FDCWD, hidden_name_.c_str(), AT_SYMLINK_FOLLOW) != 0)
    throw file_error("write", file_.path(), errno);
  if (rename(hidden_name_.c_str(), target_.c_str()) == 0) return;
  const int error = errno;
  unlink(hidden_name_.c_str());
  throw file_error("write", file_.path(), error);
}

DraftPath::DraftPath(const std::string& target)
    : target_(is_stream(target) ? target : writable_target(target).string()) {
  folder_ = hidden_name_in(
      fs::path(is_stream(target) ? File::temporary().path() : target_).parent_path());
  janitor_.emplace(folder_);
  if (mkdir(folder_.c_str(), S_IRWXU) != 0) throw file_error("write", target, errno);
  path_ = folder_ + "/draft";
}

void DraftPath::commit() {
  const File draft = File::open(path_, O_RDONLY);
  if (is_stream(target_)) {
    constexpr size_t piece = size_t{1} << 20;
    const std::unique_ptr<Output> output = open_output(target_);
    for (uint64_t at = 0; at < draft.size(); at += piece) output->write(draft.read_at(at, piece));
    return output->commit();
  }
  inherit_rights(target_, draft);
  std::error_code unused;
  if (fs::is_directory(path_, unused) && fs::is_directory(target_, unused)) {
    fs::rename(target_, folder_ + "/replaced", unused);
  }
  if (rename(path_.c_str(), target_.c_str()) != 0) throw file_error("write", target_, errno);
}

}  // namespace skein
