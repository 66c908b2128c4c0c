// Tracy's OpenGL macros. Skein's source for OpenGL times the work, so a zone only names a part of
// it, and nothing here calls OpenGL.
#ifndef SKEIN_TRACY_OPENGL_HPP
#define SKEIN_TRACY_OPENGL_HPP

#include "Tracy.hpp"

// NOLINTBEGIN(readability-identifier-naming,bugprone-macro-parentheses): Tracy's names and forms
#ifdef TRACY_ENABLE
namespace tracy {

class GpuCtxScope {
 public:
  GpuCtxScope(const char* name, bool is_active)
      : calls_(is_active && skein_tracy_is_on() ? find_calls() : nullptr) {
    if (calls_ != nullptr) calls_->begin(name);
  }
  GpuCtxScope(const GpuCtxScope&) = delete;
  GpuCtxScope& operator=(const GpuCtxScope&) = delete;
  ~GpuCtxScope() {
    if (calls_ != nullptr) calls_->end();
  }

 private:
  struct Calls {
    void (*begin)(const char* name);
    void (*end)();
  };

  static const Calls* find_calls() {
    static const void* const calls = skein_extension("opengl-hooks");
    return static_cast<const Calls*>(calls);
  }

  const Calls* calls_;
};

}  // namespace tracy
#endif

// The source follows contexts and collects results by itself.
#define TracyGpuContext
#define TracyGpuContextName(name, size)
#define TracyGpuCollect

#define TracyGpuNamedZone(zone, name, active) \
  SKEIN_TRACY(const tracy::GpuCtxScope zone(name, active);)
#define TracyGpuZone(name) TracyGpuNamedZone(SKEIN_DETAIL_UNIQUE(__COUNTER__), name, true)
#define TracyGpuZoneTransient TracyGpuNamedZone

// The same with colours and depths of call stacks, which are dropped.
#define TracyGpuZoneC(name, color) TracyGpuZone(name)
#define TracyGpuZoneS(name, depth) TracyGpuZone(name)
#define TracyGpuZoneCS(name, color, depth) TracyGpuZone(name)
#define TracyGpuNamedZoneC(zone, name, color, active) TracyGpuNamedZone(zone, name, active)
#define TracyGpuNamedZoneCS(zone, name, color, depth, active) TracyGpuNamedZone(zone, name, active)
#define TracyGpuNamedZoneS TracyGpuNamedZoneC
#define TracyGpuZoneTransientS TracyGpuNamedZoneC
// NOLINTEND(readability-identifier-naming,bugprone-macro-parentheses)

#endif
