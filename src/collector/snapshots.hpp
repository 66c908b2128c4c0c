// The numbered files that a session's snapshots go to.
#pragma once

#include <cstdint>
#include <deque>
#include <string>

namespace skein::collector {

// "trace.3.skein" for "trace.skein".
std::string snapshot_path(const std::string& trace_path, uint32_t number);

class SnapshotFiles {
 public:
  SnapshotFiles(std::string trace_path, uint32_t limit)
      : trace_path_(std::move(trace_path)), limit_(limit) {}

  // One that no file has, so that the snapshots of an earlier run are left alone.
  uint32_t next_number();
  // Notes that it was written, and removes this session's oldest if there are too many.
  void add(uint32_t number);

  [[nodiscard]] const std::deque<std::string>& paths() const { return paths_; }

 private:
  std::string trace_path_;
  uint32_t limit_;
  uint32_t last_number_ = 0;
  std::deque<std::string> paths_;
};

}  // namespace skein::collector
