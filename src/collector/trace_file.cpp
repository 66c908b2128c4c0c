#include "collector/trace_file.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>

#include "base/drafts.hpp"
#include "base/output.hpp"
#include "store/framing.hpp"
#include "store/live_location.hpp"

namespace skein::collector {
namespace {

// For the last block, which says how the processes ended and what was lost.
constexpr uint64_t ending_room = uint64_t{32} << 10;

uint64_t cap_with_rlimit(uint64_t cap) {
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  return std::min<uint64_t>(cap == 0 ? UINT64_MAX : cap, limit.rlim_cur);
}

}  // namespace

TraceFile::TraceFile(Claim claim, uint64_t size_cap, Heartbeat heartbeat)
    : claim_(std::move(claim)),
      size_cap_(cap_with_rlimit(size_cap)),
      heartbeat_(std::move(heartbeat)) {}

void TraceFile::begin(std::string_view location_block) {
  preamble_ = store::file_header() + std::string(location_block);
  write(preamble_);
}

std::string TraceFile::secure(const std::string& spare_path) const {
  const bool is_intact = claim_.file.read_at(0, preamble_.size()) == preamble_;
  if (is_intact && is_at(claim_.file, path())) return path();
  std::error_code unused;
  std::string moved = std::filesystem::read_symlink(
      "/proc/self/fd/" + std::to_string(claim_.file.descriptor()), unused);
  if (is_intact && is_at(claim_.file, moved)) return moved;

  const auto write_anew = [&](const std::string& name) {
    const File copy = File::open(name, O_WRONLY | O_CREAT | O_EXCL, recording_mode);
    try {
      copy.write(preamble_);
      copy_blocks(preamble_.size(), [&](std::string_view bytes) { copy.write(bytes); });
    } catch (const Error&) {
      unlink(name.c_str());
      throw;
    }
    return name;
  };
  try {
    return write_anew(path());
  } catch (const Error&) {
    return write_anew(spare_path);
  }
}

void TraceFile::append(std::string_view block, Nanos now) {
  const std::scoped_lock lock(mutex_);
  const uint64_t needed = size_ + block.size() + std::min(ending_room, size_cap_ / 4);
  capped_ |= needed > size_cap_;
  if (capped_) throw Error("the trace reached its size limit", "raise --max-size, or use --last");

  if (needed > reserved_) {
    // A file system that cannot reserve space finds out when it writes.
    if (fallocate(claim_.file.descriptor(), FALLOC_FL_KEEP_SIZE, static_cast<off_t>(size_),
                  static_cast<off_t>(needed - size_)) != 0 &&
        (errno == ENOSPC || errno == EDQUOT)) {
      throw file_error("write", claim_.file.path(), errno);
    }
    reserved_ = needed;
  }
  const uint64_t offset = size_;
  write(block);
  if (indexed_)
    index_.push_back({offset, index_.empty() ? now : std::max(now, index_.back().written)});
}

void TraceFile::append_ending(std::string_view block) {
  const std::scoped_lock lock(mutex_);
  write(block);
}

void TraceFile::write(std::string_view bytes) {
  try {
    claim_.file.write_at(size_, bytes);
  } catch (const Error&) {
    claim_.file.truncate(size_);
    reserved_ = 0;
    throw;
  }
  size_ += bytes.size();
}

uint64_t TraceFile::offset_of(Nanos from, uint64_t keep_bytes) const {
  if (!indexed_) return preamble_.size();
  const auto first = std::partition_point(index_.begin(), index_.end(), [&](const Block& block) {
    return block.written < from || size_ - block.offset > keep_bytes;
  });
  return first == index_.end() ? size_ : first->offset;
}

bool TraceFile::is_worth_trimming(Nanos before, uint64_t keep_bytes) const {
  const std::scoped_lock lock(mutex_);
  const uint64_t forgotten = offset_of(before, keep_bytes) - preamble_.size();
  return forgotten > 0 && forgotten >= size_ / 2;
}

// Copying what is kept writes each byte once more, and in return the file is always an ordinary
// trace: readers and recovery know nothing of rings.
void TraceFile::forget(Nanos before, uint64_t keep_bytes) {
  const std::scoped_lock lock(mutex_);
  const uint64_t offset = offset_of(before, keep_bytes);
  DraftFile next(path(), recording_mode);
  store::lock_for_recording(next.file());
  next.file().write(preamble_);
  copy_blocks(offset, [&](std::string_view bytes) { next.file().write(bytes); });
  next.commit();
  claim_.file = std::move(next.file());

  const uint64_t removed = offset - preamble_.size();
  for (; !index_.empty() && index_.front().offset < offset; index_.pop_front()) {
    horizon_ = index_.front().written;
  }
  for (Block& block : index_) block.offset -= removed;
  size_ -= removed;
  reserved_ = 0;
}

void TraceFile::copy_to(const std::string& path, Nanos from, std::string_view ending) const {
  const std::scoped_lock lock(mutex_);
  const std::unique_ptr<Output> output = open_output(path, recording_mode);
  output->write(store::file_header());
  copy_blocks(offset_of(from, UINT64_MAX), [&](std::string_view bytes) { output->write(bytes); });
  output->write(ending);
  output->commit();
}

void TraceFile::copy_blocks(uint64_t offset,
                            const std::function<void(std::string_view)>& write) const {
  constexpr uint64_t piece = uint64_t{1} << 20;
  for (; offset < size_; offset += piece) {
    write(claim_.file.read_at(offset, std::min(piece, size_ - offset)));
    heartbeat_();
  }
}

}  // namespace skein::collector
