#include "collector/sampling/code_maps.hpp"

#include <sys/stat.h>

#include <fstream>
#include <sstream>

#include "collector/proc.hpp"

namespace skein::collector {

CodeMap& CodeMaps::own(int64_t pid) {
  CodeMap& code = by_pid_[pid];
  code.pid = pid;
  return code;
}

void CodeMaps::add(int64_t pid, const Region& region) {
  const std::string& path = region.path;
  const bool is_file = path.starts_with('/') && !path.starts_with("//anon") &&
                       !path.starts_with("/memfd:") && !path.starts_with("/dev/zero") &&
                       !path.starts_with("/anon_hugepage") && !path.starts_with("/SYSV") &&
                       path.find("/libhugetlbfs.tmp.") == std::string::npos;
  if (!is_file && !symbols::is_vdso(path)) return own(pid).map_anonymous(region.start, region.size);
  CodeFile& file =
      files_.try_emplace({path, region.inode, region.generation}, path, region.inode, pid)
          .first->second;
  own(pid).map(region.start, region.size, region.file_offset, &file);
}

void CodeMaps::read_from_proc(int64_t pid) {
  std::ifstream maps(memory_file_of(pid, "maps"));
  if (maps.peek() != EOF) own(pid).unmap_all();
  // "START-END PERMISSIONS OFFSET DEVICE INODE PATH"
  for (std::string line; std::getline(maps, line);) {
    if (line.compare(std::min(line.find(' '), line.size() - 3) + 3, 1, "x") != 0) continue;
    std::istringstream fields(line);
    Region region;
    uint64_t end = 0;
    char dash = 0;
    std::string unused;
    fields >> std::hex >> region.start >> dash >> end >> unused >> region.file_offset >> unused >>
        std::dec >> region.inode >> std::ws;
    std::getline(fields, region.path);
    region.size = end - region.start;
    // A program that was built anew may have the inode of the one before.
    if (struct stat status{}; stat(region.path.c_str(), &status) == 0)
      region.generation = status.st_ctim.tv_sec * uint64_t{1'000'000'000} + status.st_ctim.tv_nsec;
    add(pid, region);
  }
}

void CodeMaps::copy(int64_t parent_pid, int64_t pid) {
  const CodeMap parents = own(parent_pid);
  (by_pid_[pid] = parents).pid = pid;
}

}  // namespace skein::collector
