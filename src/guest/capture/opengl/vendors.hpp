// The drivers that libglvnd has loaded, which it calls vendors. It asks each for its functions by
// name, and the source answers with hooks. So it does not matter how the program finds them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace skein::opengl {

// Each hooked function of OpenGL itself. A name with a suffix may be another function.
enum class Hooked : uint16_t {
#define SKEIN_GL(handler, function, suffix) function##suffix,
#include "capture/opengl/functions.def"
#undef SKEIN_GL
  count
};

struct Vendor {
  void* main = nullptr;
  bool is_egl = false;
  void* (*find)(const char* name) = nullptr;  // gives the driver's own functions
  void* (*current_context)() = nullptr;       // as libglvnd sees it
  // What the hooks stand for. Each is set before libglvnd gets its hook.
  std::array<void*, static_cast<size_t>(Hooked::count)> next{};
  std::array<void*, 32> next_of_window_system{};
};

// libglvnd passes no pointer of ours back, so each place here has functions of its own.
constexpr size_t most_vendors = 6;
inline constinit std::array<Vendor, most_vendors> vendors{};

// That of the thread's latest context. libglvnd sends no call of OpenGL to any other.
inline constinit thread_local Vendor* current_vendor = nullptr;

// These give the hook for the driver's `function`, or null if it needs none.
void* hook_of_opengl(Vendor& vendor, std::string_view name, void* function);
void* hook_of_window_system(size_t vendor, std::string_view name, void* function);

}  // namespace skein::opengl
