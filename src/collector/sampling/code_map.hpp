// Which file's code lies where in another process.
#pragma once

#include <map>
#include <memory>
#include <unordered_map>

#include "collector/sampling/python/build.hpp"
#include "collector/symbols/generated/generated_code.hpp"
#include "collector/symbols/image.hpp"
#include "live/stacks.hpp"

namespace skein::collector {

class PythonProcess;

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

  [[nodiscard]] const std::string& path() const { return path_; }

  struct Instruction {
    live::CodeAddress code;
    unwind::Rule rule;
    uint64_t into_function = 0;  // how many bytes it lies behind its start; 0 if that is unknown
    bool has_tables = false;     // if not, the rule is a guess
  };
  // The first call adds the file to `new_modules`.
  const Instruction& at(uint64_t file_offset, std::vector<ModuleText>& new_modules);
  const std::optional<PythonBuild>& python_build();

 private:
  std::unique_ptr<symbols::ElfFile> open();
  ModuleText load();

  std::string path_;
  uint64_t inode_;
  int64_t pid_;  // of a process that has it
  uint64_t key_ = 0;
  std::optional<symbols::Image> image_;
  bool is_python_known_ = false;
  std::optional<PythonBuild> python_build_;
  std::unordered_map<uint64_t, Instruction> places_;
};

class CodeMap {
 public:
  int64_t pid = 0;

  // It replaces what was there.
  void map(uint64_t start, uint64_t size, uint64_t file_offset, CodeFile* file);
  // Memory that belongs to no file holds generated code, except where it lies over the code of a
  // file that is still loaded: programs move their code to huge pages in that way.
  void map_anonymous(uint64_t start, uint64_t size);
  // Before all is mapped again. What is known of generated code stays, if the program is the same.
  void unmap_all();

  [[nodiscard]] bool has_code_at(uint64_t address) const;
  // None if there is no code at that address. The frame tells which method Java's interpreter
  // runs, and who has called a routine of V8.
  std::optional<CodeFile::Instruction> at(uint64_t address, std::vector<ModuleText>& new_modules,
                                          const symbols::FrameCopy& frame = {}) const;

  struct FilePlace {
    const CodeFile* file = nullptr;
    uint64_t address = 0;  // as the file has it
  };
  // In the file whose code lies at that address, or else next below it, as for its variables.
  FilePlace file_before(uint64_t address, std::vector<ModuleText>& new_modules) const;

  // Null unless the process has a Python that Skein can read.
  PythonProcess* python(std::vector<ModuleText>& new_modules) const;

 private:
  struct Mapping {
    uint64_t start;
    uint64_t file_offset;
    CodeFile* file;
  };

  symbols::GeneratedCode& generated() const;

  std::map<uint64_t, Mapping> by_end_;
  symbols::Runtime runtime_;
  // Made when a stack first needs it. Its last names come when the last copy of this map is gone.
  mutable std::shared_ptr<symbols::GeneratedCode> generated_;
  const CodeFile* program_ = nullptr;       // the first that exec maps, which is never unloaded
  std::vector<Mapping> python_candidates_;  // amid the program, and amid any libpython
  mutable std::shared_ptr<PythonProcess> python_;
};

}  // namespace skein::collector
