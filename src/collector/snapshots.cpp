#include "collector/snapshots.hpp"

#include <unistd.h>

#include <filesystem>

namespace skein::collector {

std::string snapshot_path(const std::string& trace_path, uint32_t number) {
  std::filesystem::path path = trace_path;
  return path.replace_extension(std::to_string(number) + path.extension().string());
}

uint32_t SnapshotFiles::next_number() {
  while (access(snapshot_path(trace_path_, ++last_number_).c_str(), F_OK) == 0) {
  }
  return last_number_;
}

void SnapshotFiles::add(uint32_t number) {
  paths_.push_back(snapshot_path(trace_path_, number));
  for (; paths_.size() > limit_; paths_.pop_front()) unlink(paths_.front().c_str());
}

}  // namespace skein::collector
