// The program's own GPU zones, from <tracy/TracyOpenGL.hpp>. They are timed as debug groups are.
#include "capture/opengl/zones.hpp"

#include "capture/common/guard.hpp"
#include "capture/opengl/call.hpp"

namespace skein::opengl {
namespace {

void begin_zone(const char* name) {
  if (current_context == nullptr || name == nullptr) return;
  const InDriver in_driver;
  capture::guarded([&] { current_context->push_group(name, live::GpuRangeKind::zone); });
}

void end_zone() {
  if (current_context == nullptr) return;
  const InDriver in_driver;
  capture::guarded([] { current_context->pop_group(); });
}

}  // namespace

extern "C"
    [[gnu::visibility("default")]] const ZoneCalls skein_extension_calls = {begin_zone, end_zone};

}  // namespace skein::opengl
