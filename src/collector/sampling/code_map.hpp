// Which file's code lies where in another process, and the walk through a copy of its stack.
#pragma once

#include <map>
#include <memory>
#include <unordered_map>

#include "collector/symbols/image.hpp"
#include "live/stacks.hpp"

namespace skein::collector {

struct ModuleText {
  std::string build_id;
  std::string path;
};

// It is read when a sample first needs it.
class CodeFile {
 public:
  CodeFile(std::string path, uint64_t inode, int64_t pid)
      : path_(std::move(path)), inode_(inode), pid_(pid) {}

  [[nodiscard]] bool is_loaded_in(int64_t pid) const;

  struct Instruction {
    live::CodeAddress code;
    unwind::Rule rule;
  };
  // The first call adds the file to `new_modules`.
  const Instruction& at(uint64_t file_offset, std::vector<ModuleText>& new_modules);

 private:
  ModuleText load();

  std::string path_;
  uint64_t inode_;
  int64_t pid_;  // of a process that has it
  uint64_t key_ = 0;
  std::optional<symbols::Image> image_;
  std::unordered_map<uint64_t, Instruction> places_;
};

class CodeMap {
 public:
  // It replaces what was there.
  void map(uint64_t start, uint64_t size, uint64_t file_offset, CodeFile* file);
  // Memory that belongs to no file holds generated code, except where it lies over the code of a
  // file that is still loaded: programs move their code to huge pages in that way.
  void map_anonymous(uint64_t start, uint64_t size, int64_t pid);

  // `stack` begins at the stack pointer. Appends the frames from the innermost.
  void walk(unwind::Registers at, std::string_view stack, std::vector<live::CodeAddress>& frames,
            std::vector<ModuleText>& new_modules) const;

 private:
  struct Mapping {
    uint64_t start;
    uint64_t file_offset;
    CodeFile* file;
  };

  std::map<uint64_t, Mapping> by_end_;
  const CodeFile* program_ = nullptr;  // the first that exec maps, which is never unloaded
};

}  // namespace skein::collector
