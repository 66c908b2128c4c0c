// Tracy's OpenCL macros. Skein's source for OpenCL times each command, so a zone only names one of
// them, and nothing here calls OpenCL.
#ifndef SKEIN_TRACY_OPENCL_HPP
#define SKEIN_TRACY_OPENCL_HPP

#include "Tracy.hpp"

#ifdef TRACY_ENABLE
#include <CL/cl.h>
#endif

// NOLINTBEGIN(readability-identifier-naming,bugprone-macro-parentheses): Tracy's names and forms
namespace tracy {

class OpenCLCtx {};

#ifdef TRACY_ENABLE
// Programs may take a null context for a failure.
inline OpenCLCtx* CreateCLContext(cl_context /*context*/, cl_device_id /*device*/) {
  static OpenCLCtx context;
  return &context;
}

class OpenCLCtxScope {
 public:
  OpenCLCtxScope(const OpenCLCtx* /*context*/, const char* name, bool is_active)
      : calls_(is_active && skein_tracy_is_on() ? find_calls() : nullptr),
        name_(calls_ != nullptr ? name : "") {}

  void SetEvent(cl_event event) const {
    if (calls_ != nullptr) calls_->name_command(event, name_.c_str());
  }

 private:
  struct Calls {
    void (*name_command)(cl_event event, const char* name);
  };

  static const Calls* find_calls() {
    static const void* const calls = skein_extension("opencl");
    return static_cast<const Calls*>(calls);
  }

  const Calls* calls_;
  std::string name_;
};
#endif

}  // namespace tracy

using TracyCLCtx = tracy::OpenCLCtx*;

#define TracyCLContext(context, device) \
  SKEIN_TRACY_OR(tracy::CreateCLContext(context, device), nullptr)
#define TracyCLDestroy(context)
#define TracyCLContextName(context, name, size)
#define TracyCLCollect(context)

#define TracyCLNamedZone(context, zone, name, active) \
  SKEIN_TRACY(const tracy::OpenCLCtxScope zone(context, name, active);)
#define TracyCLZone(context, name) \
  SKEIN_TRACY(                     \
      SKEIN_TRACY_SHADOWING(const tracy::OpenCLCtxScope skein_tracy_command(context, name, true)))
#define TracyCLZoneTransient TracyCLNamedZone
#define TracyCLNamedZoneSetEvent(zone, event) SKEIN_TRACY(zone.SetEvent(event))
#define TracyCLZoneSetEvent(event) TracyCLNamedZoneSetEvent(skein_tracy_command, event)

// The same with colours and depths of call stacks, which are dropped.
#define TracyCLZoneC(context, name, color) TracyCLZone(context, name)
#define TracyCLZoneS(context, name, depth) TracyCLZone(context, name)
#define TracyCLZoneCS(context, name, color, depth) TracyCLZone(context, name)
#define TracyCLNamedZoneC(context, zone, name, color, active) \
  TracyCLNamedZone(context, zone, name, active)
#define TracyCLNamedZoneCS(context, zone, name, color, depth, active) \
  TracyCLNamedZone(context, zone, name, active)
#define TracyCLNamedZoneS TracyCLNamedZoneC
#define TracyCLZoneTransientS TracyCLNamedZoneC
// NOLINTEND(readability-identifier-naming,bugprone-macro-parentheses)

#endif
