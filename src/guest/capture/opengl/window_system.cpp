// What the source does around the functions of GLX and EGL: it follows contexts, and marks frames.
#include <skein/skein.hpp>

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <set>
#include <tuple>

#include "capture/common/guard.hpp"
#include "capture/common/libraries.hpp"
#include "capture/opengl/call.hpp"

// Last, since Xlib has macros with common names.
#define EGL_EGLEXT_PROTOTYPES
#define GLX_GLXEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/glx.h>
#include <X11/Xlibint.h>
#undef min
#undef max

#undef SKEIN_CATEGORY
#define SKEIN_CATEGORY "opengl"

namespace skein::opengl {
namespace {

using capture::guarded;

struct Known {
  Known(void* own_display, std::shared_ptr<Programs> programs)
      : display(own_display), context(std::move(programs)) {}

  void* const display;
  Context context;
  // While it is current, since a context that is destroyed lasts until it is released.
  std::shared_ptr<Known> self;
};

struct Contexts {
  std::mutex mutex;
  std::map<void*, std::shared_ptr<Known>> by_handle;
  std::set<void*> x_displays;  // those whose closing is watched
};

struct Binding {
  Known* known;
  void* handle;
  pid_t process;
  bool is_ended;  // its display may be gone by the time the process exits
};
constinit thread_local Binding bound{};

void add_context(void* display, void* handle, void* shares_with) {
  auto& contexts = capture::lasting<Contexts>();
  const std::scoped_lock lock(contexts.mutex);
  const auto other = contexts.by_handle.find(shares_with);
  contexts.by_handle[handle] = std::make_shared<Known>(
      display, other == contexts.by_handle.end() ? std::make_shared<Programs>()
                                                 : other->second->context.programs());
}

std::shared_ptr<Known> find_context(void* display, void* handle) {
  auto& contexts = capture::lasting<Contexts>();
  const std::scoped_lock lock(contexts.mutex);
  std::shared_ptr<Known>& known = contexts.by_handle[handle];
  if (!known) known = std::make_shared<Known>(display, std::make_shared<Programs>());
  return known;
}

// libglvnd lets go of a context without telling the driver when its display is closed, and after a
// fork.
bool is_still_bound() {
  return bound.known != nullptr && bound.process == getpid() &&
         current_vendor->current_context() == bound.handle;
}

void finish_at_exit() {
  if (is_in_driver || bound.is_ended || !is_still_bound()) return;
  guarded([] {
    bound.known->context.finish();
    bound.known->context.timer().abandon();
  });
}

void unbind() {
  current_context = nullptr;
  if (Known* known = std::exchange(bound, {}).known) std::exchange(known->self, nullptr);
}

void bind(Vendor& vendor, void* display, void* handle) {
  unbind();
  if (handle == nullptr) return;
  current_vendor = &vendor;
  guarded([&] {
    const std::shared_ptr<Known> known = find_context(display, handle);
    known->context.start(vendor);
    known->self = known;
    bound = {known.get(), handle, getpid(), false};
    current_context = &known->context;
    // By now the driver has registered its own, which therefore run later.
    [[maybe_unused]] static const int once = std::atexit(finish_at_exit);
  });
}

void before_switch(void* handle) {
  if (!is_still_bound()) return;
  if (handle != bound.handle) {
    guarded([] { bound.known->context.pause(); });
  } else {
    const Flushing flushing(Flushing::Look::never);
  }
}

// One context, or with a null handle all of the display's.
void end_contexts(void* display, void* handle, bool is_closing = false) {
  const auto is_meant = [&](void* its_handle, const Known& known) {
    return handle == nullptr ? known.display == display : its_handle == handle;
  };
  if (is_still_bound() && is_meant(bound.handle, *bound.known)) {
    // Its window may be gone when the display closes, and so nothing more is sent then.
    if (Context* context = timed_context(); context != nullptr && !is_closing)
      context->timer().end();
    bound.known->context.finish();
    bound.is_ended = true;
  }
  auto& contexts = capture::lasting<Contexts>();
  const std::scoped_lock lock(contexts.mutex);
  std::erase_if(contexts.by_handle,
                [&](const auto& entry) { return is_meant(entry.first, *entry.second); });
}

int before_display_closes(Display* display, XExtCodes* /*codes*/) {
  guarded([&] {
    if (!is_in_driver) end_contexts(display, nullptr, true);
    if (!is_in_driver && bound.known != nullptr && bound.known->display == display) unbind();
    auto& contexts = capture::lasting<Contexts>();
    const std::scoped_lock lock(contexts.mutex);
    contexts.x_displays.erase(display);
  });
  return 0;
}

// XCloseDisplay ends the display's contexts with no call of GLX. It first calls the latest of its
// callbacks, so ours runs before those of libglvnd and the driver.
void watch_display(Display* display) {
  {
    auto& contexts = capture::lasting<Contexts>();
    const std::scoped_lock lock(contexts.mutex);
    if (!contexts.x_displays.insert(display).second) return;
  }
  void* const xlib = dlopen("libX11.so.6", RTLD_LAZY | RTLD_NOLOAD);
  if (xlib == nullptr) return;
  capture::Lookup find(xlib);
  decltype(&XAddExtension) add_extension = nullptr;
  decltype(&XESetCloseDisplay) set_callback = nullptr;
  find(add_extension, "XAddExtension");
  find(set_callback, "XESetCloseDisplay");
  const XExtCodes* const codes = find.missing() == nullptr ? add_extension(display) : nullptr;
  if (codes != nullptr) set_callback(display, codes->extension, before_display_closes);
}

// Nothing here calls GLX or EGL, so EGL's last error stays the program's.
namespace window_handlers {

template <size_t shared_at>
constexpr auto create = [](Vendor& /*vendor*/, auto call, auto* display, auto... arguments) {
  const CallZone zone(call.site);
  auto* const handle = call(display, arguments...);
  void* const shares_with = std::get<shared_at - 1>(std::tuple(arguments...));
  if (handle != nullptr) guarded([&] { add_context(display, handle, shares_with); });
  if constexpr (std::is_same_v<decltype(display), Display*>)
    guarded([&] { watch_display(display); });
  return handle;
};

constexpr auto destroy = [](Vendor& /*vendor*/, auto call, auto* display, auto* handle) {
  if (handle != nullptr) guarded([&] { end_contexts(display, handle); });
  return call(display, handle);
};

constexpr auto terminate = [](Vendor& /*vendor*/, auto call, EGLDisplay display) {
  guarded([&] { end_contexts(display, nullptr); });
  return call(display);
};

constexpr auto make_current = [](Vendor& vendor, auto call, auto* display, auto... arguments) {
  void* const handle = std::get<sizeof...(arguments) - 1>(std::tuple(arguments...));
  before_switch(handle);
  // The driver may call OpenGL through libglvnd before it returns.
  Vendor* const previous = std::exchange(current_vendor, &vendor);
  Context* const paused = std::exchange(current_context, nullptr);
  const auto result = call(display, arguments...);
  current_vendor = previous;
  current_context = paused;
  if (result && (handle != bound.handle || !is_still_bound())) bind(vendor, display, handle);
  return result;
};

// libglvnd passes it to every driver.
constexpr auto release_thread = [](Vendor& vendor, auto call) {
  if (current_vendor == &vendor) {
    before_switch(nullptr);
    unbind();
  }
  return call();
};

// These can be called without a context.
constexpr auto wait = [](Vendor& /*vendor*/, auto call, auto... arguments) {
  if (current_context != nullptr && !is_still_bound()) unbind();
  const Flushing flushing(Flushing::Look::now_and_then);
  const CallZone zone(call.site);
  return call(arguments...);
};

constexpr auto client_wait = [](Vendor& vendor, auto call, auto display, auto sync, auto flags,
                                auto timeout) {
  return timeout == 0 ? call(display, sync, flags, timeout)
                      : wait(vendor, call, display, sync, flags, timeout);
};

void mark_frame() {
  if (current_context == nullptr || !current_context->driver().is_recorded_below)
    SKEIN_FRAME_NAMED("present");
}

constexpr auto swap = [](Vendor& vendor, auto call, auto... arguments) {
  if constexpr (std::is_void_v<decltype(call(arguments...))>) {
    wait(vendor, call, arguments...);
    mark_frame();
  } else {
    // EGL fails with 0, and GLX_OML_sync_control with -1.
    const auto result = wait(vendor, call, arguments...);
    if (vendor.is_egl ? result != 0 : static_cast<int64_t>(result) >= 0) mark_frame();
    return result;
  }
};

}  // namespace window_handlers

enum class WindowFunction : uint8_t {
#define SKEIN_EACH(handler, function) function,
#include "capture/opengl/window_functions.def"
#undef SKEIN_EACH
};

#define SKEIN_EACH(handler, function) skein_site{#function, category},
constinit std::array window_sites = {
#include "capture/opengl/window_functions.def"
};
#undef SKEIN_EACH
static_assert(window_sites.size() <= Vendor().next_of_window_system.size());

template <size_t place, WindowFunction function, auto& handler, class Result, class... Parameters>
Result window_hook(Parameters... arguments) {
  constexpr auto index = static_cast<size_t>(function);
  Vendor& vendor = vendors[place];
  const InDriver in_driver;
  const Call<Result, Parameters...> call{window_sites[index], vendor.next_of_window_system[index]};
  return handler(vendor, call, arguments...);
}

template <size_t place>
std::array<void*, window_sites.size()> window_hooks() {
#define SKEIN_EACH(handler, function)                         \
  reinterpret_cast<void*>(static_cast<decltype(&::function)>( \
      window_hook<place, WindowFunction::function, window_handlers::handler>)),
  return {
#include "capture/opengl/window_functions.def"
  };
#undef SKEIN_EACH
}

template <size_t... places>
void* window_hook_at(size_t place, size_t index, std::index_sequence<places...> /*all*/) {
  return std::array{window_hooks<places>...}[place]()[index];
}

}  // namespace

void* hook_of_window_system(size_t vendor, std::string_view name, void* function) {
  const auto* const site = std::ranges::find(window_sites, name, &skein_site::name);
  if (site == window_sites.end()) return nullptr;
  const size_t index = site - window_sites.begin();
  vendors[vendor].next_of_window_system[index] = function;
  return window_hook_at(vendor, index, std::make_index_sequence<most_vendors>());
}

}  // namespace skein::opengl
