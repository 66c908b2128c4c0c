#include "collector/live_buffers.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <new>
#include <random>

#include "base/error.hpp"
#include "collector/live_folders.hpp"
#include "live/pid_namespace.hpp"

namespace skein::collector {
namespace {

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
  for (const std::string& folder :
       live_folders_to_try(trace_path, options.live_folder, location_.session_id)) {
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

  note_trace_in(location_.folder, trace_path);
  remove_abandoned_buffers(std::filesystem::path(location_.folder).parent_path());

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
  remove_live_folder(location_.folder);
}

}  // namespace skein::collector
