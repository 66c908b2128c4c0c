// Without perf events, nothing tells when a process loads a library. This reads its list of
// mappings again when that seems needed, and no more often than its cost allows.
#pragma once

#include "collector/sampling/code_maps.hpp"
#include "collector/sampling/stack_walk.hpp"

namespace skein::collector {

class MapReader {
 public:
  // For a process that is new at that time, or has become another program.
  MapReader(int64_t pid, Nanos time) : pid_(pid), began_(time) {}

  Walk walk(CodeMaps& code, const StackCopy& stack, std::vector<ModuleText>& new_modules);
  // Null unless the process is known to have one.
  PythonProcess* python(CodeMaps& code, std::vector<ModuleText>& new_modules);

 private:
  void read(CodeMaps& code);

  int64_t pid_;
  Nanos began_;
  Nanos last_read_ = 0;
  Nanos cost_ = 0;
};

}  // namespace skein::collector
