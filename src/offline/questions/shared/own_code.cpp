#include "questions/shared/own_code.hpp"

#include <fmt/core.h>

#include "model/words.hpp"

namespace skein::questions {
namespace {

bool starts_with_any(std::string_view text, Words starts) {
  return std::ranges::any_of(starts,
                             [&](std::string_view start) { return text.starts_with(start); });
}

// Such as "(kernel)".
bool is_made_up(const Frame& frame) {
  return frame.module == 0 && frame.function.starts_with('(') && frame.function.ends_with(')');
}

// Of "void ns::scale<float>(float*)" it is "scale".
std::string_view stem_of(std::string_view function) {
  function = function.substr(0, function.find_first_of("<(", function.rfind("namespace)") + 1));
  return function.substr(function.find_last_of(": ") + 1);
}

// From the most likely to be the user's.
enum class Ownership : uint8_t {
  own,
  python_package,
  python_library,
  without_line,
  library,
  system
};

Ownership ownership_of(const CallStacks& code, const Frame& frame) {
  using enum Ownership;
  const Words packages = {"/site-packages/", "/dist-packages/"};
  if (frame.language == Language::python) {
    // Skein's own frames import modules and wrap servers' methods. Stored traces have either
    // folder.
    if (has_any(frame.file, {"/lib/skein/python/", "/lib/skein/pytorch/"})) return system;
    if (has_any(frame.file, packages) || has_any(frame.file, {"/torchinductor_"}))
      return python_package;
    // Code that was not loaded from a file has a name such as "<frozen os>" or "<string>".
    return has_any(frame.file, {"/lib/python3", "/lib64/python3"}) || frame.file.starts_with('<')
               ? python_library
               : own;
  }
  if (is_of_system(code, frame) || frame.function == "_start") return system;
  const Module* module = code.modules.find(frame.module);
  const bool is_installed =
      module != nullptr &&
      (has_any(module->path, packages) ||
       has_any(module->path, {"/lib-dynload/", "/bin/python3", "/libpython3"}) ||
       (starts_with_any(module->path, {"/usr/lib", "/lib", "/usr/local/cuda", "/opt/rocm"}) &&
        has_any(module->file_name(), {".so"})));
  // These run programs that are not their own code.
  constexpr std::array<std::string_view, 10> interpreters = {
      "bash", "dash", "sh", "zsh", "make", "ninja", "node", "java", "perl", "ruby"};
  if (is_installed || std::ranges::count(interpreters, code.module_of(frame)) > 0) return library;
  if (frame.line != 0) return own;
  return has_name(frame) ? without_line : library;
}

}  // namespace

bool is_of_system(const CallStacks& code, const Frame& frame) {
  return is_made_up(frame) || frame.file.starts_with("node:") ||
         starts_with_any(code.module_of(frame),
                         {"libc.so", "libc-2.", "libm.so", "libpthread", "librt.", "libdl.", "ld-",
                          "libstdc++", "libc++", "libgcc_s", "libgomp", "libomp", "libiomp",
                          "[vdso]", "linux-vdso", "libskein", "libjvm.so", "libjava.so"}) ||
         starts_with_any(frame.function,
                         {"std::", "core::", "alloc::", "__", "pthread_", "runtime.", "syscall.",
                          "internal/", "sync.(", "java.", "jdk.", "sun.", "Builtins_"}) ||
         has_any(frame.file, {"/usr/include/", "/include/c++/", "/rustc/", "/sysdeps/",
                              "/cuda_runtime.h", "/include/crt/", ".cudafe1.stub.c"});
}

bool is_programs_own(const CallStacks& code, const Frame& frame) {
  const Ownership ownership = ownership_of(code, frame);
  return ownership == Ownership::own || ownership == Ownership::without_line;
}

bool has_name(const Frame& frame) {
  return frame.function.find("+0x") == std::string::npos;
}

const Frame* own_frame_of(const CallStacks& code, StackId stack) {
  return stack == StackId{} ? nullptr : own_frame_among(code, code.frames_of(stack));
}

const Frame* own_frame_among(const CallStacks& code, std::span<const Frame* const> frames) {
  // nvcc makes a function on the host with each kernel's name and line, which calls the stub.
  const auto stub = std::ranges::find_if(
      frames, [](const Frame* frame) { return frame->function.starts_with("__device_stub_"); });
  if (frames.end() - stub > 2 && has_any((*stub)->function, {stem_of(stub[1]->function)}))
    frames = {stub + 2, frames.end()};
  return std::ranges::min(frames, {},
                          [&](const Frame* frame) { return ownership_of(code, *frame); });
}

const Frame* own_line_of(const CallStacks& code, StackId stack) {
  const Frame* frame = own_frame_of(code, stack);
  return frame != nullptr && ownership_of(code, *frame) < Ownership::without_line ? frame : nullptr;
}

std::string brief_function(std::string_view function) {
  constexpr std::string_view nameless = "(anonymous namespace)::";
  if (function.starts_with(nameless)) function.remove_prefix(nameless.size());
  if (function.ends_with(") const")) function.remove_suffix(std::string_view(" const").size());
  for (size_t place = function.size(), open = 0; function.ends_with(')') && place-- > 1;) {
    open += function[place] == ')' ? 1 : 0;
    if (function[place] != '(' || --open > 0) continue;
    if (!function.substr(0, place).ends_with("operator")) function = function.substr(0, place);
    break;
  }
  return std::string(function);
}

std::string place_text(std::string_view function, std::string_view file, uint32_t line) {
  if (file.empty()) return std::string(function);
  return fmt::format("{} ({}:{})", brief_function(function), file.substr(file.rfind('/') + 1),
                     line);
}

}  // namespace skein::questions
