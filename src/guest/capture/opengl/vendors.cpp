#include "capture/opengl/vendors.hpp"

#include <mutex>
#include <utility>

#include "capture/common/guard.hpp"

// Last, since Xlib has macros with common names.
#include <glvnd/libeglabi.h>
#include <glvnd/libglxabi.h>

namespace skein::opengl {
namespace {

template <size_t place, class Letter>
void* find_hooked(const Letter* letters) {
  const auto* name = reinterpret_cast<const char*>(letters);
  void* const function = vendors[place].find(name);
  if (function == nullptr) return nullptr;
  void* hook = hook_of_opengl(vendors[place], name, function);
  if (hook == nullptr) hook = hook_of_window_system(place, name, function);
  return hook != nullptr ? hook : function;
}

// The entry point of a driver, for GLX or EGL.
template <size_t place, class Result, class Exports, class Info, class Imports>
Result start_vendor(uint32_t version, const Exports* exports, Info* info, Imports* imports) {
  Vendor& vendor = vendors[place];
  const auto start =
      reinterpret_cast<decltype(&start_vendor<place, Result, Exports, Info, Imports>)>(vendor.main);
  const Result result = start(version, exports, info, imports);
  if (!result || imports->getProcAddress == nullptr) return result;
  const uint32_t known =
      vendor.is_egl ? EGL_VENDOR_ABI_MAJOR_VERSION : GLX_VENDOR_ABI_MAJOR_VERSION;
  if (version >> 16 != known) {
    capture::step_aside(live::SourceId::opengl,
                        "This libglvnd has another interface to its drivers; rebuild Skein.");
    return result;
  }
  vendor.find = reinterpret_cast<void* (*)(const char*)>(imports->getProcAddress);
  vendor.current_context = reinterpret_cast<void* (*)()>(exports->getCurrentContext);
  imports->getProcAddress = find_hooked<place>;
  // A driver may write its own code over libglvnd's entry points, which would bypass the hooks.
  imports->isPatchSupported = nullptr;
  return result;
}

template <size_t... places>
void* entry_point(size_t place, bool is_egl, std::index_sequence<places...> /*all*/) {
  constexpr std::array<__PFNEGLMAINPROC, most_vendors> of_egl = {start_vendor<places>...};
  constexpr std::array<__PFNGLXMAINPROC, most_vendors> of_glx = {start_vendor<places>...};
  return is_egl ? reinterpret_cast<void*>(of_egl[place]) : reinterpret_cast<void*>(of_glx[place]);
}

}  // namespace

// For preload.cpp. Gives what libglvnd is to call instead of the driver's entry point.
extern "C" [[gnu::visibility("default")]] void* skein_opengl_wrap_vendor(void* main, bool is_egl) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  for (size_t place = 0; place < most_vendors; ++place) {
    Vendor& vendor = vendors[place];
    if (vendor.main != nullptr && vendor.main != main) continue;
    vendor.main = main;
    vendor.is_egl = is_egl;
    return entry_point(place, is_egl, std::make_index_sequence<most_vendors>());
  }
  capture::step_aside(live::SourceId::opengl,
                      "The process has more than six drivers for OpenGL, and the later ones are "
                      "not recorded; name fewer in __EGL_VENDOR_LIBRARY_FILENAMES.");
  return main;
}

}  // namespace skein::opengl
