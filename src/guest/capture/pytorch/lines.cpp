#include "capture/pytorch/lines.hpp"

#include <dlfcn.h>

#include "capture/common/guard.hpp"
#include "capture/pytorch/abi.hpp"
#include "capture/pytorch/lasting_set.hpp"
#include "python/code.hpp"

namespace skein::pytorch {
namespace {

// The thread's own frames hold references to all that is read.
struct HeldMemory {
  template <class T>
  [[nodiscard]] T get(uint64_t address) const {
    return field_of<T>(reinterpret_cast<const void*>(address), 0);
  }
};
constexpr HeldMemory held_memory;
using HeldCode = python::Code<const HeldMemory>;

// Set once, before any operator is observed.
constinit struct {
  const python::Layout* layout;
  const void* (*this_thread)();
  int (*is_finalizing)();
  const std::string* pytorch_folder;  // with a slash at its end
} interpreter{};

struct KnownCode {
  uint64_t identity;
  bool is_pytorchs;
};
struct KnownLine {
  uint64_t identity;  // of its code
  uint64_t position;
  Line line;
};
constinit LastingSet<KnownCode, 15> known_codes;
constinit LastingSet<KnownLine, 15> known_lines;

// Python's end frees the frames of daemon threads, which may still be running operators.
void for_each_frame(size_t most, auto&& visit) {
  if (interpreter.layout == nullptr || interpreter.is_finalizing() != 0) return;
  const auto thread = reinterpret_cast<uint64_t>(interpreter.this_thread());
  if (thread == 0) return;
  python::walk_frames(*interpreter.layout, held_memory, thread, most, visit, [](uint64_t) {});
}

// torch.fx generates code under the second name.
bool has_file_of_pytorch(const HeldCode& code) {
  python::TextRoom room;
  const std::string_view file = code.file(room);
  return file.starts_with(*interpreter.pytorch_folder) || file.starts_with("<eval_with_key>");
}

bool is_pytorchs(const HeldCode& code) {
  const uint64_t identity = code.identity();
  const KnownCode* known = known_codes.find_or_add(
      identity, [&](const KnownCode& other) { return other.identity == identity; },
      [&] {
        return std::make_unique<KnownCode>(KnownCode{identity, has_file_of_pytorch(code)});
      });
  return known != nullptr ? known->is_pytorchs : has_file_of_pytorch(code);
}

const Line* line_of(const python::Frame& frame) {
  const HeldCode code(*interpreter.layout, held_memory, frame.code);
  const uint64_t identity = code.identity();
  const KnownLine* known = known_lines.find_or_add(
      identity + frame.position,
      [&](const KnownLine& other) {
        return other.identity == identity && other.position == frame.position;
      },
      [&] {
        python::TextRoom room;
        return std::make_unique<KnownLine>(
            KnownLine{identity,
                      frame.position,
                      {std::string(code.name(room)), std::string(code.file(room)),
                       code.line_of(code.instruction_of(frame).value_or(0))}});
      });
  if (known != nullptr) return &known->line;
  skein_source_finding("source_incomplete", 1,
                       "PyTorch's operators were called from tens of thousands of places, as by "
                       "code that is compiled again and again. The later ones lack their lines.");
  return nullptr;
}

void* python_symbol(const char* name) {
  return dlsym(RTLD_DEFAULT, name);
}

}  // namespace

bool find_lines_outside(const char* pytorch_folder) {
  const auto* version = static_cast<const uint64_t*>(python_symbol("Py_Version"));
  void* this_thread = python_symbol("PyGILState_GetThisThreadState");
  void* is_finalizing = python_symbol("Py_IsFinalizing");
  if (is_finalizing == nullptr) is_finalizing = python_symbol("_Py_IsFinalizing");
  if (this_thread == nullptr || is_finalizing == nullptr) return false;
  interpreter = {python::layout_of({version != nullptr ? *version : 0,
                                    python_symbol("PyAIter_Check") != nullptr,
                                    python_symbol("_Py_DecRefShared") != nullptr}),
                 reinterpret_cast<const void* (*)()>(this_thread),
                 reinterpret_cast<int (*)()>(is_finalizing),
                 new std::string(std::string(pytorch_folder) + "/")};
  return interpreter.layout != nullptr;
}

Position current_position() {
  Position position;
  for_each_frame(1, [&](const python::Frame& frame) {
    position = {frame.address, frame.position};
  });
  return position;
}

const Line* own_line() {
  // It is nearly always among the first few, and a walk cannot be broken off.
  for (const size_t most : {size_t{12}, size_t{1024}}) {
    std::optional<python::Frame> own;
    for_each_frame(most, [&](const python::Frame& frame) {
      if (!own && !is_pytorchs({*interpreter.layout, held_memory, frame.code})) own = frame;
    });
    if (own) return line_of(*own);
  }
  return nullptr;
}

}  // namespace skein::pytorch
