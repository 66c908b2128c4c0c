#include "collector/live_folders.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/error.hpp"
#include "store/live_location.hpp"

namespace skein::collector {
namespace {

uint32_t file_system_of(const std::string& path) {
  struct statfs status {};
  return statfs(path.c_str(), &status) == 0 ? static_cast<uint32_t>(status.f_type) : 0;
}

// A write to a mapping of these may wait for a server, or end in SIGBUS when it is gone.
bool is_remote(const std::string& path) {
  constexpr std::array<uint32_t, 12> remote_types = {
      0x6969,      // NFS
      0x517b,      // SMB
      0xff534d42,  // CIFS
      0xfe534d42,  // SMB2
      0x65735546,  // FUSE, which includes sshfs, virtiofs and the object stores
      0x01021997,  // 9P
      0x00c36400,  // Ceph
      0x0bd00bd0,  // Lustre
      0x47504653,  // GPFS
      0x19830326,  // BeeGFS
      0x5346414f,  // OpenAFS
      0x6b414653,  // AFS
  };
  return std::ranges::count(remote_types, file_system_of(path)) > 0;
}

// A container's own files vanish with it, and a trace that is to outlast it goes to a volume.
bool is_on_a_volume_apart(const std::string& trace_path) {
  struct stat trace {};
  struct stat here {};
  return file_system_of("/var/tmp") == OVERLAYFS_SUPER_MAGIC &&
         file_system_of(trace_path) != OVERLAYFS_SUPER_MAGIC &&
         stat(trace_path.c_str(), &trace) == 0 && stat(".", &here) == 0 &&
         trace.st_dev != here.st_dev;
}

std::string link_in(const std::string& folder) {
  return folder + "/trace";
}

bool is_abandoned(const std::string& folder) {
  struct stat status {};
  constexpr time_t month = 30 * 24 * 3600;
  if (lstat(folder.c_str(), &status) != 0 || !S_ISDIR(status.st_mode) ||
      status.st_uid != geteuid() || stat(store::buffers_path_in(folder).c_str(), &status) != 0 ||
      time(nullptr) - status.st_mtime < month)
    return false;
  const File trace(open(link_in(folder).c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC), folder);
  if (!trace.is_open()) return errno == ENOENT;
  try {
    return store::open_live_buffers(trace, O_RDONLY).path() != store::buffers_path_in(folder);
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

std::vector<std::string> live_folders_to_try(const std::string& trace_path,
                                             const std::string& chosen, uint64_t session_id) {
  const std::string name = fmt::format("/skein-{:016x}.live", session_id);
  if (!chosen.empty()) return {std::filesystem::absolute(chosen).string() + name};
  std::vector<std::string> folders;
  for (const char* parent : {"/var/tmp", "/dev/shm", "/tmp"}) {
    std::error_code unused;
    if (!is_remote(parent) && !std::filesystem::equivalent(parent, ".", unused))
      folders.push_back(parent + name);
  }
  if (!is_remote(trace_path)) {
    folders.insert(is_on_a_volume_apart(trace_path) ? folders.begin() : folders.end(),
                   store::live_folder_beside(trace_path));
  }
  return folders;
}

void note_trace_in(const std::string& folder, const std::string& trace_path) {
  std::error_code unused;
  std::filesystem::remove(link_in(folder), unused);
  std::filesystem::create_symlink(trace_path, link_in(folder), unused);
}

void remove_live_folder(const std::string& folder) {
  unlink(store::buffers_path_in(folder).c_str());
  unlink(link_in(folder).c_str());
  rmdir(folder.c_str());
}

void remove_abandoned_buffers(const std::string& parent) {
  std::error_code error;
  for (std::filesystem::directory_iterator entry(parent, error), end; !error && entry != end;
       entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (name.starts_with("skein-") && name.ends_with(".live") && is_abandoned(entry->path()))
      remove_live_folder(entry->path());
  }
}

}  // namespace skein::collector
