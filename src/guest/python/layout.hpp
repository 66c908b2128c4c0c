// Where CPython keeps its threads, frames and code, on 64-bit Linux. The offsets are those of the
// structs in each version's Include/internal, which stay as they are in its patch releases.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace skein::python {

struct Layout {
  int minor;  // the 12 of 3.12

  // Of _PyRuntime and PyInterpreterState. From 3.13 on they are not promised, and _PyRuntime begins
  // with a table of them: these are then the places in that table.
  struct Runtime {
    uint64_t first_interpreter, next_interpreter, first_thread;
    uint64_t gil;  // lies in the runtime up to 3.11; later an interpreter points to it
    uint64_t gc, gc_is_collecting;
  } runtime;

  // Of PyThreadState. Up to 3.12, each call of the interpreter's loop has a _PyCFrame on the native
  // stack. A zero here or below is for a field that the version lacks, unless a comment says more.
  struct Thread {
    uint64_t pthread, tid, frame, cframe;
    uint64_t frame_of_cframe;  // it counts if `frame` is 0
    uint64_t previous_cframe;
  } thread;

  struct Frame {
    uint64_t previous;
    uint64_t code;  // always counts
    uint64_t instruction, owner, is_entry, locals;
  } frame;

  struct Code {
    uint64_t name, file, first_line, line_table, flags, bytecode, first_traceable, local_count,
        stack_size;
  } code;

  // The sizes of a string's header.
  uint64_t ascii_text, other_text;

  // The instructions that run a function or a generator which is on their frame's value stack.
  std::array<uint8_t, 14> calls;
  // Up to 3.12, the frame of a caller points to the last of the cache entries behind its call.
  std::array<uint64_t, 2> call_caches;
  // A frame that has returned stays in memory, at one of these instructions.
  std::array<uint8_t, 2> returns;
};

// These are the same in all versions.
constexpr uint64_t type_of_object = 8;
constexpr uint64_t size_of_object = 16;  // of a string, of bytes, or from 3.11 on of code
constexpr uint64_t content_of_bytes = 32;
constexpr uint64_t next_thread = 8;
constexpr uint64_t instruction_size = 2;
// From 3.14 on, a frame's references have flags in their lowest bits.
constexpr uint64_t without_tag = ~uint64_t{3};

// clang-format off
constexpr std::array<Layout, 5> layouts = {{
    {.minor = 10,
     .runtime = {32, 0, 8, 352, 0, 816},
     .thread = {176, 0, 24, 48, 0, 8},
     .frame = {24, 32, 96, 0, 0, 352},
     .code = {112, 104, 40, 120, 36, 48, 0, 0, 32},
     .ascii_text = 48, .other_text = 72,
     .calls = {72, 93, 131, 141, 142, 161},
     .call_caches = {0, 0}, .returns = {83, 0}},
    {.minor = 11,
     .runtime = {40, 0, 16, 360, 0, 848},
     .thread = {152, 160, 0, 56, 8, 16},
     .frame = {48, 32, 56, 69, 68, 72},
     .code = {128, 112, 72, 136, 48, 184, 168, 76, 68},
     .ascii_text = 48, .other_text = 72,
     .calls = {22, 23, 24, 93, 123, 142, 171},
     .call_caches = {4, 0}, .returns = {83, 0}},
    {.minor = 12,
     .runtime = {40, 0, 72, 384, 0, 312},
     .thread = {136, 144, 0, 56, 0, 8},
     .frame = {8, 0, 56, 70, 0, 72},
     .code = {128, 112, 68, 136, 48, 192, 176, 72, 64},
     .ascii_text = 40, .other_text = 56,
     .calls = {23, 24, 28, 65, 93, 123, 142, 168, 171},
     .call_caches = {3, 1}, .returns = {83, 121}},
    {.minor = 13,
     .runtime = {40, 64, 72, 112, 80, 576},
     .thread = {152, 160, 72, 0, 0, 0},
     .frame = {8, 0, 56, 70, 0, 72},
     .code = {128, 112, 68, 136, 48, 200, 184, 72, 64},
     .ascii_text = 40, .other_text = 56,
     .calls = {53, 54, 57, 72, 104, 162, 163, 164, 177, 178, 187, 208},
     .call_caches = {0, 0}, .returns = {36, 103}},
    {.minor = 14,
     .runtime = {40, 64, 72, 120, 88, 656},
     .thread = {152, 160, 72, 0, 0, 0},
     .frame = {8, 0, 56, 74, 0, 80},
     .code = {128, 112, 68, 136, 48, 208, 192, 72, 64},
     .ascii_text = 40, .other_text = 56,
     .calls = {4, 52, 55, 70, 106, 143, 144, 145, 151, 153, 161, 162, 171, 197},
     .call_caches = {0, 0}, .returns = {35, 0}},
}};
// clang-format on

// What a build's exported symbols tell of it.
struct Signs {
  uint64_t version = 0;           // Py_Version, which is there from 3.11 on
  bool has_aiter_check = false;   // PyAIter_Check is there from 3.10 on
  bool is_free_threaded = false;  // only such a build has _Py_DecRefShared
};

// Null if the build is of another kind.
constexpr const Layout* layout_of(const Signs& signs) {
  const uint64_t version =
      signs.version == 0 && signs.has_aiter_check ? 0x30a : signs.version >> 16;
  for (const Layout& layout : layouts) {
    if (version == uint64_t{0x300} + layout.minor && !signs.is_free_threaded) return &layout;
  }
  return nullptr;
}

// If not, the interpreter is linked into an application, whose frames cannot be told from its own.
constexpr bool is_only_python(std::string_view path) {
  path.remove_prefix(path.rfind('/') + 1);
  return path.starts_with("python") || path.starts_with("libpython");
}

}  // namespace skein::python
