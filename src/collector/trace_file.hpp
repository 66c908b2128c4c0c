// The file that a collector writes: a whole trace after every call, whatever fails. It is for the
// collector's thread, but any other may call append().
#pragma once

#include <deque>
#include <functional>
#include <mutex>
#include <string>
#include <string_view>

#include "collector/claim.hpp"
#include "model/entities.hpp"

namespace skein::collector {

class TraceFile {
 public:
  // Called now and then during long work.
  using Heartbeat = std::function<void()>;

  // `size_cap` may be 0.
  TraceFile(Claim claim, uint64_t size_cap, Heartbeat heartbeat);

  [[nodiscard]] const Claim& claim() const { return claim_; }
  [[nodiscard]] const std::string& path() const { return claim_.path; }
  [[nodiscard]] uint64_t size() const {
    const std::scoped_lock lock(mutex_);
    return size_;
  }

  void begin(std::string_view location_block);
  // For the end, since the program may have moved, removed or overwritten the file. What is left of
  // it is then written anew, under its own name or else as `spare_path`. Returns where the trace
  // is, or throws an Error if it is lost.
  [[nodiscard]] std::string secure(const std::string& spare_path) const;

  // Throws an Error that says why, if the block cannot be stored with room left for an ending.
  void append(std::string_view block, Nanos now);
  // Uses that room.
  void append_ending(std::string_view block);

  // From here on the file is a ring, and remembers when each block was written.
  void keep_index() { indexed_ = true; }
  // Nothing from before this is left in the file.
  [[nodiscard]] Nanos horizon() const { return horizon_; }
  // Whether forget() would at least halve the file.
  [[nodiscard]] bool is_worth_trimming(Nanos before, uint64_t keep_bytes) const;
  // Whether the blocks written since `from` take more than `keep_bytes`.
  [[nodiscard]] bool is_too_large_for(Nanos from, uint64_t keep_bytes) const {
    const std::scoped_lock lock(mutex_);
    return size_ - offset_of(from, UINT64_MAX) > keep_bytes;
  }
  // Replaces the file by one without the blocks written before `before`, or past `keep_bytes`.
  void forget(Nanos before, uint64_t keep_bytes);

  // Writes a finished trace of the blocks written since `from`, and then `ending`.
  void copy_to(const std::string& path, Nanos from, std::string_view ending) const;

 private:
  struct Block {
    uint64_t offset;
    Nanos written;
  };

  [[nodiscard]] uint64_t offset_of(Nanos from, uint64_t keep_bytes) const;
  void copy_blocks(uint64_t offset, const std::function<void(std::string_view)>& write) const;
  void write(std::string_view bytes);

  mutable std::mutex mutex_;
  Claim claim_;
  uint64_t size_cap_;
  Heartbeat heartbeat_;
  std::string preamble_;  // the header and the location
  uint64_t size_ = 0;
  uint64_t reserved_ = 0;
  bool capped_ = false;
  bool indexed_ = false;
  std::deque<Block> index_;
  Nanos horizon_ = 0;
};

}  // namespace skein::collector
