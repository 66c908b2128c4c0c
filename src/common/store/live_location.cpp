#include "store/live_location.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>

#include "base/bytes.hpp"
#include "base/error.hpp"
#include "live/layout.hpp"
#include "store/framing.hpp"

namespace skein::store {
namespace {

struct flock whole_file(short type) {
  struct flock lock {};
  lock.l_type = type;
  lock.l_whence = SEEK_SET;
  return lock;
}

// The session is 0 if the block that names it is damaged or missing.
LiveLocation read_location(const File& trace) {
  // The block holds one path. In a file of another format, the scanner would search to the end.
  constexpr uint64_t reach = 64 << 10;
  BlockScanner scanner(trace, file_header_size, std::min(trace.size(), reach));
  const auto first = scanner.next();
  if (first && first->found == BlockScanner::Found::block &&
      first->kind == BlockKind::live_buffers) {
    try {
      return LiveLocation::decode(first->payload);
    } catch (const Malformed&) {
      return {};
    }
  }
  return {};
}

}  // namespace

std::string LiveLocation::encode() const {
  std::string payload(bytes_of(session_id));
  append_sized(payload, folder);
  return frame_block(BlockKind::live_buffers, {}, payload);
}

LiveLocation LiveLocation::decode(std::string_view payload) {
  ByteReader reader(payload);
  return {reader.plain<uint64_t>(), std::string(reader.sized())};
}

std::string live_folder_beside(const std::string& trace_path) {
  return trace_path + ".live";
}

std::string buffers_path_in(const std::string& folder) {
  return folder + "/buffers";
}

std::string folder_of_buffers(const File& buffers) {
  return buffers.path().substr(0, buffers.path().rfind('/'));
}

File open_live_buffers(const File& trace, int flags) {
  const LiveLocation location = read_location(trace);
  if (location.session_id == 0) return {};
  for (const std::string& folder : {live_folder_beside(trace.path()), location.folder}) {
    const std::string path = buffers_path_in(folder);
    // The path comes from the trace, so it could name a pipe.
    File buffers(open(path.c_str(), flags | O_CLOEXEC | O_NONBLOCK), path);
    if (!buffers.is_open() && errno == EACCES) throw file_error("read", path, EACCES);
    if (!buffers.is_open() || buffers.size() < sizeof(live::Greeting)) continue;

    const std::string bytes = buffers.read_at(0, sizeof(live::Greeting));
    ByteReader greeting(bytes);
    const auto magic = greeting.plain<uint64_t>();
    const auto version = greeting.plain<uint32_t>();
    greeting.take(sizeof live::Greeting::other_versions);
    if (magic != live::magic || greeting.plain<uint64_t>() != location.session_id) continue;
    if (version != live::layout_version) {
      throw Error(in_quotes(path) + " is from a later release of Skein", "use a newer Skein");
    }
    return buffers;
  }
  return {};
}

std::string session_address(uint64_t session_id, const std::string& buffers_path) {
  return fmt::format("{:x}:{}", session_id, buffers_path);
}

// Locks of the open file, not of the process: they survive closing another descriptor for it.
bool lock_for_recording(const File& trace) {
  auto lock = whole_file(F_WRLCK);
  // A file system without locks must not prevent recording.
  return fcntl(trace.descriptor(), F_OFD_SETLK, &lock) == 0 || (errno != EAGAIN && errno != EACCES);
}

bool is_being_recorded(const File& trace) {
  auto lock = whole_file(F_RDLCK);
  return fcntl(trace.descriptor(), F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

}  // namespace skein::store
