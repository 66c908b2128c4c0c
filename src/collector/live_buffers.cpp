#include "collector/live_buffers.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>
#include <new>
#include <random>

#include "base/error.hpp"
#include "live/pid_namespace.hpp"

namespace skein::collector {
namespace {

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
  struct statfs status {};
  return statfs(path.c_str(), &status) == 0 && std::count(remote_types.begin(), remote_types.end(),
                                                          static_cast<uint32_t>(status.f_type)) > 0;
}

std::vector<std::string> folders_to_try(const std::string& trace_path, const Options& options,
                                        uint64_t session_id) {
  const std::string name = fmt::format("/skein-{:016x}.live", session_id);
  if (!options.live_folder.empty()) {
    return {std::filesystem::absolute(options.live_folder).string() + name};
  }
  std::vector<std::string> folders;
  if (!is_remote(trace_path)) folders.push_back(store::live_folder_beside(trace_path));
  for (const char* local : {"/dev/shm", "/var/tmp", "/tmp"}) {
    if (!is_remote(local)) folders.push_back(local + name);
  }
  return folders;
}

// With real blocks behind it, a full disk cannot turn a store into SIGBUS. Returns errno.
int reserve(const File& file, uint32_t chunk_count) {
  return posix_fallocate(file.descriptor(), 0, static_cast<off_t>(live::chunk_offset(chunk_count)));
}

uint32_t chunk_count_for(uint64_t bytes) {
  return static_cast<uint32_t>(
      std::clamp<uint64_t>((bytes / sizeof(live::Chunk) + 63) / 64 * 64, 64, live::max_chunks));
}

}  // namespace

LiveBuffers::LiveBuffers(const std::string& trace_path, const Options& options,
                         live::TickSource tick_source)
    : chunk_count_(chunk_count_for(options.buffer_size)) {
  std::random_device random;
  location_.session_id = uint64_t{random()} << 32 | random() | 1;

  std::optional<Error> first_error;
  for (const std::string& folder : folders_to_try(trace_path, options, location_.session_id)) {
    try {
      create_in(folder);
      break;
    } catch (const Error& error) {
      remove();
      if (!first_error) first_error = error;
    }
  }
  if (!mapping_) {
    throw first_error.value_or(
        Error("there is no local folder for the live buffers", "name one with --live-folder"));
  }

  live::Header& shared = header();
  shared.greeting.magic = live::magic;
  shared.greeting.version = live::layout_version;
  shared.greeting.session_id = location_.session_id;
  shared.tick_source = tick_source;
  shared.collector_pid = getpid();
  shared.pid_namespace = live::pid_namespace();
  options.categories.copy(shared.categories.data(), shared.categories.size() - 1);
  for (const live::SamplingRule& rule : options.sampling) shared.sampling.add(rule);
  shared.chunk_count = chunk_count_;
}

void LiveBuffers::create_in(const std::string& folder) {
  location_.folder = folder;
  // Never truncated: a process of an earlier session may still have them mapped.
  remove();
  if (mkdir(folder.c_str(), 0700) != 0 && errno != EEXIST)
    throw file_error("create", folder, errno);
  file_ = File::open(store::buffers_path_in(folder), O_RDWR | O_CREAT | O_EXCL, 0600);
  if (const int error = reserve(file_, chunk_count_); error != 0) {
    throw file_error("make room for", file_.path(), error);
  }
  mapping_.emplace(file_);
}

std::string LiveBuffers::address() const {
  return store::session_address(location_.session_id, file_.path());
}

bool LiveBuffers::grow() {
  const uint32_t wanted = std::min(2 * chunk_count_, live::max_chunks);
  if (wanted == chunk_count_ || reserve(file_, wanted) != 0) return false;
  header().chunk_count = chunk_count_ = wanted;
  return true;
}

void LiveBuffers::free_chunks(std::span<const uint32_t> indices) const {
  for (const uint32_t index : indices) {
    buffers().chunk_headers[index].state = live::ChunkState::unused;
    buffers().chunk_pool.give_back(index);
  }
}

void LiveBuffers::free_slots(std::span<const uint32_t> indices) const {
  for (const uint32_t index : indices) {
    buffers().threads[index].state = live::SlotState::unused;
    new (&buffers().threads[index]) live::ThreadSlot{};
    buffers().thread_pool.give_back(index);
  }
}

void LiveBuffers::remove() const {
  unlink(store::buffers_path_in(location_.folder).c_str());
  rmdir(location_.folder.c_str());
}

}  // namespace skein::collector
