// The code of all processes. They share what has been read of each file.
#pragma once

#include <tuple>

#include "collector/sampling/code_map.hpp"

namespace skein::collector {

class CodeMaps {
 public:
  struct Region {
    uint64_t start = 0;
    uint64_t size = 0;
    uint64_t file_offset = 0;
    uint64_t inode = 0;
    uint64_t generation = 0;  // of the inode, where that is known
    std::string path;
  };
  void add(int64_t pid, const Region& region);
  // In place of all that was known of the process.
  void read_from_proc(int64_t pid);
  void copy(int64_t parent_pid, int64_t pid);
  void forget(int64_t pid) { by_pid_.erase(pid); }

  const CodeMap& of(int64_t pid) { return own(pid); }

 private:
  CodeMap& own(int64_t pid);

  std::unordered_map<int64_t, CodeMap> by_pid_;
  std::map<std::tuple<std::string, uint64_t, uint64_t>, CodeFile> files_;  // inode and generation
};

}  // namespace skein::collector
