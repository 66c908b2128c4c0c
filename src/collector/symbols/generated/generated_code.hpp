// The code that one process makes while it runs: what each place in it is called, and how to find
// its caller. The names go out as news.
#pragma once

#include "collector/symbols/generated/hotspot.hpp"
#include "collector/symbols/generated/listed_names.hpp"
#include "live/stacks.hpp"

namespace skein::symbols {

// What the files that a process has mapped tell of its compiler.
struct Runtime {
  void note_mapping(const std::string& path, uint64_t address, uint64_t file_offset);

  bool is_node = false;
  std::string jitdump;
  std::string jvm;  // the path of its library, whose code at the offset lies at the address
  uint64_t jvm_address = 0;
  uint64_t jvm_offset = 0;
};

// What a walk has of the frame that it is in.
struct FrameCopy {
  std::string_view bytes;  // from the stack pointer to the frame pointer; empty if it lacks some
  bool is_innermost = false;
};

class GeneratedCode {
 public:
  explicit GeneratedCode(int64_t pid) : pid_(pid), process_(pid), listed_(process_) {}
  GeneratedCode(const GeneratedCode&) = delete;
  GeneratedCode& operator=(const GeneratedCode&) = delete;
  // It looks once more for names, which some runtimes write only as they exit.
  ~GeneratedCode();

  [[nodiscard]] int64_t pid() const { return pid_; }

  struct Found {
    live::CodeAddress code;
    unwind::Rule rule;
  };
  Found at(uint64_t address, const Runtime& runtime, const FrameCopy& frame);
  // For V8's built-in routines, which are in a file but have no tables.
  unwind::Rule rule_in_builtin(uint64_t address, const FrameCopy& frame);

 private:
  void meet(const Runtime& runtime);

  int64_t pid_;
  OtherProcess process_;
  ListedNames listed_;
  Runtime runtime_;
  std::unique_ptr<HotSpot> hotspot_;
  bool keeps_frame_pointers_ = true;
  std::unordered_map<uint64_t, unwind::Rule> builtin_rules_;
};

}  // namespace skein::symbols
