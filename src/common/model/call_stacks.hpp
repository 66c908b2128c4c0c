// Call stacks, as a tree in which stacks share their callers. Unlike other keys these are hashes,
// so they mean the same in every trace and a merge leaves them alone.
#pragma once

#include <string>
#include <vector>

#include "model/entity_table.hpp"

namespace skein {

// A program or a library.
struct Module {
  Key key = 0;
  std::string path;
  std::string build_id;  // in hexadecimal; empty if it has none

  [[nodiscard]] std::string_view file_name() const {
    return std::string_view(path).substr(path.rfind('/') + 1);
  }
  static auto fields(auto& e) { return std::tie(e.key, e.path, e.build_id); }
};

enum class Language : uint8_t { native, python };

// An instruction, as part of one function. It is stated first without names, and again with them.
struct Frame {
  Key key = 0;
  Key module = 0;
  uint64_t offset = 0;  // the address that the module's file gives it
  std::string function;
  std::string file;
  uint32_t line = 0;
  Key inlined_into = 0;  // the same instruction, as part of the function around this one
  Language language = Language::native;

  static auto fields(auto& e) {
    return std::tie(e.key, e.module, e.offset, e.function, e.file, e.line, e.inlined_into,
                    e.language);
  }
};

// Several may have the same frame and caller.
struct Stack {
  Key key = 0;
  Key frame = 0;   // the innermost
  Key caller = 0;  // a Stack

  static auto fields(auto& e) { return std::tie(e.key, e.frame, e.caller); }
};

// The function of a frame that stands for the rest of a stack.
constexpr std::string_view unknown_callers = "(callers unknown)";
// The only frame of a sample that stands for running time of which no stack was taken.
constexpr std::string_view unsampled_function = "(not sampled)";
// The innermost frame while Python's garbage collector runs.
constexpr std::string_view collecting_function = "(garbage collection)";

// Damage, or a limit, may have left any key dangling.
struct CallStacks {
  EntityTable<Module> modules;
  EntityTable<Frame> frames;
  EntityTable<Stack> stacks;

  // From the innermost, with those that are inlined; never empty.
  using Frames = std::vector<const Frame*>;
  [[nodiscard]] Frames frames_of(StackId stack) const;
  // The same from the caller of malloc or operator new on, and without Skein's own.
  [[nodiscard]] Frames allocating_frames_of(StackId stack) const;
  // The name of the file that its code was loaded from, if there is one.
  [[nodiscard]] std::string_view module_of(const Frame& frame) const;

  // For the frames that have no function. Returns how many they are.
  size_t name_by_offsets();
};

}  // namespace skein
