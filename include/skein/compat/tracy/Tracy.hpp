// Tracy's C++ macros, recorded by Skein. docs/recording/tracy.md says what becomes of each.
#ifndef SKEIN_TRACY_HPP
#define SKEIN_TRACY_HPP

#include <cstddef>
#include <cstdint>

#include "skein_tracy.h"

#ifdef TRACY_ENABLE
#include <skein/mutex.hpp>

// Tracy's headers bring these along, and programs count on it.
#include <atomic>
#include <cassert>
#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <cstring>
#include <thread>
#endif

// NOLINTBEGIN(readability-identifier-naming,bugprone-macro-parentheses): Tracy's names and forms
namespace tracy {

enum class PlotFormatType : uint8_t { Number, Memory, Percentage, Watt };

// The macros never look at a colour, so only those kept in variables need to exist.
struct Color {
  enum ColorType : uint32_t {
    Black = 0x000000,
    White = 0xffffff,
    Gray = 0xbebebe,
    Red = 0xff0000,
    Orange = 0xffa500,
    Yellow = 0xffff00,
    Green = 0x00ff00,
    Cyan = 0x00ffff,
    Blue = 0x0000ff,
    Purple = 0xa020f0,
    Magenta = 0xff00ff,
  };
};

inline void SetThreadName([[maybe_unused]] const char* name) {
  SKEIN_TRACY(SKEIN_THREAD_NAME(name));
}

inline void SetThreadNameWithHint(const char* name, int32_t /*group*/) {
  SetThreadName(name);
}

#ifdef TRACY_ENABLE

inline void StartupProfiler() {
  skein_tracy_set_started(1);
}

inline void ShutdownProfiler() {
  skein_tracy_set_started(0);
}

inline bool IsProfilerStarted() {
  return skein_tracy_is_started();
}

struct SourceLocationData {
  const char* name;  // null for the function's
  const char* function;
  const char* file;
  uint32_t line;
  uint32_t color;
};

inline const char* NameAt(const SourceLocationData& place) {
  return place.name != nullptr ? place.name : place.function;
}

class ScopedZone {
 public:
  // A place that is constant has no room for a site's state, so each zone looks its site up.
  explicit ScopedZone(const SourceLocationData* place, int32_t /*depth*/ = -1,
                      bool is_active = true)
      : zone_([&] {
          skein_site site = {NameAt(*place), "", place->function, place->file, place->line, 0};
          return skein_tracy_begin(&site, is_active);
        }()) {}
  ScopedZone(skein_site* site, bool is_active) : zone_(skein_tracy_begin(site, is_active)) {}
  ScopedZone(skein_site* site, const char* name, bool is_active)
      : zone_(is_active && skein_tracy_is_on()
                  ? skein_zone_begin_named(site, skein_text_of(name), nullptr)
                  : 0) {}

  void Text(const char* text, size_t size) const { skein_tracy_text(id(), text, size); }
  void Name(const char* text, size_t size) const { skein_tracy_name(id(), text, size); }
  void Value(uint64_t value) const { skein_tracy_value(id(), value); }
  void Color(uint32_t /*color*/) const {}
  [[nodiscard]] bool IsActive() const { return id() != 0; }
  [[nodiscard]] skein_id id() const { return zone_.id(); }

 private:
  skein::ScopedZone zone_;
};

struct WhileStarted {
  static bool is_open() { return skein_tracy_is_started(); }
};

template <class Base>
class Named : public Base {
 public:
  using Base::Base;
  void CustomName(const char* name, size_t size) { this->rename({name, size}); }
};

template <class Inner>
using Lockable = Named<skein::Mutex<Inner, WhileStarted>>;
template <class Inner>
using SharedLockable = Named<skein::SharedMutex<Inner, WhileStarted>>;

#endif

}  // namespace tracy

// ZoneText and its like find the innermost zone by its variable's name, so that one is shadowed.
#define SKEIN_TRACY_SHADOWING(declaration)                                                   \
  _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wshadow\"") declaration; \
  _Pragma("GCC diagnostic pop")

#define ZoneNamedN(zone, name, active) \
  SKEIN_TRACY(tracy::ScopedZone zone(SKEIN_TRACY_SITE(name), active))
#define ZoneNamed(zone, active) ZoneNamedN(zone, __func__, active)
#define ZoneScopedN(name) \
  SKEIN_TRACY(SKEIN_TRACY_SHADOWING(ZoneNamedN(skein_tracy_zone, name, true)))
#define ZoneScoped ZoneScopedN(__func__)
#define ZoneTransient ZoneNamed
#define ZoneTransientN(zone, name, active) \
  SKEIN_TRACY(tracy::ScopedZone zone(SKEIN_TRACY_SITE(""), name, active))

#define ZoneTextV(zone, text, size) SKEIN_TRACY(zone.Text(text, size))
#define ZoneNameV(zone, text, size) SKEIN_TRACY(zone.Name(text, size))
#define ZoneTextVF(zone, ...) \
  SKEIN_TRACY(skein_tracy_format(zone.id(), skein_tracy_text, __VA_ARGS__))
#define ZoneNameVF(zone, ...) \
  SKEIN_TRACY(skein_tracy_format(zone.id(), skein_tracy_name, __VA_ARGS__))
#define ZoneValueV(zone, value) SKEIN_TRACY(zone.Value(value))
#define ZoneIsActiveV(zone) SKEIN_TRACY_OR(zone.IsActive(), false)
#define ZoneText(text, size) ZoneTextV(skein_tracy_zone, text, size)
#define ZoneName(text, size) ZoneNameV(skein_tracy_zone, text, size)
#define ZoneTextF(...) ZoneTextVF(skein_tracy_zone, __VA_ARGS__)
#define ZoneNameF(...) ZoneNameVF(skein_tracy_zone, __VA_ARGS__)
#define ZoneValue(value) ZoneValueV(skein_tracy_zone, value)
#define ZoneIsActive ZoneIsActiveV(skein_tracy_zone)

#define FrameMarkNamed(name) SKEIN_TRACY(skein_tracy_frame(name))
#define FrameMark FrameMarkNamed("frame")
#define FrameMarkStart(name) SKEIN_TRACY(skein_tracy_turn_frame(name, true))
#define FrameMarkEnd(name) SKEIN_TRACY(skein_tracy_turn_frame(name, false))

#define TracyPlot(name, value) SKEIN_TRACY(skein_tracy_plot(name, SKEIN_DETAIL_NUMBER(value)))
#define TracyMessage(text, size) SKEIN_TRACY(skein_tracy_message(text, size))
#define TracyMessageL(text) SKEIN_TRACY(skein_tracy_literal_message(text))
#define TracyAppInfo TracyMessage

#define TracyAllocN(address, size, pool) SKEIN_TRACY(skein_tracy_alloc(pool, address, size))
#define TracyFreeN(address, pool) SKEIN_TRACY(skein_tracy_free(pool, address))
#define TracyAlloc(address, size) TracyAllocN(address, size, "default")
#define TracyFree(address) TracyFreeN(address, "default")

#ifdef TRACY_ENABLE
#define LockableBase(type) tracy::Lockable<type>
#define SharedLockableBase(type) tracy::SharedLockable<type>
#else
#define LockableBase(type) type
#define SharedLockableBase(type) type
#endif
#define TracyLockableN(type, variable, name) LockableBase(type) variable SKEIN_TRACY({name})
#define TracySharedLockableN(type, variable, name) \
  SharedLockableBase(type) variable SKEIN_TRACY({name})
#define TracyLockable(type, variable) TracyLockableN(type, variable, #variable)
#define TracySharedLockable(type, variable) TracySharedLockableN(type, variable, #variable)
#define LockableName(variable, name, size) SKEIN_TRACY(variable.CustomName(name, size))
#define LockMark(variable) static_cast<void>(variable)

#define TracyFiberEnter(name) SKEIN_TRACY_FIBER(skein_tracy_enter_fiber(name))
#define TracyFiberEnterHint(name, group) TracyFiberEnter(name)
#define TracyFiberLeave SKEIN_TRACY_FIBER(skein_fiber_leave())

#define TracyIsConnected SKEIN_TRACY_OR(skein_tracy_is_on(), false)
#define TracyIsStarted SKEIN_TRACY_OR(skein_tracy_is_started(), false)

// The same with colours and depths of call stacks, which are dropped.
#define ZoneScopedC(color) ZoneScoped
#define ZoneScopedS(depth) ZoneScoped
#define ZoneScopedCS(color, depth) ZoneScoped
#define ZoneScopedNC(name, color) ZoneScopedN(name)
#define ZoneScopedNS(name, depth) ZoneScopedN(name)
#define ZoneScopedNCS(name, color, depth) ZoneScopedN(name)
#define ZoneNamedC(zone, color, active) ZoneNamed(zone, active)
#define ZoneNamedS(zone, depth, active) ZoneNamed(zone, active)
#define ZoneNamedCS(zone, color, depth, active) ZoneNamed(zone, active)
#define ZoneNamedNC(zone, name, color, active) ZoneNamedN(zone, name, active)
#define ZoneNamedNS(zone, name, depth, active) ZoneNamedN(zone, name, active)
#define ZoneNamedNCS(zone, name, color, depth, active) ZoneNamedN(zone, name, active)
#define ZoneTransientS(zone, depth, active) ZoneNamed(zone, active)
#define ZoneTransientNC(zone, name, color, active) ZoneTransientN(zone, name, active)
#define ZoneTransientNS(zone, name, depth, active) ZoneTransientN(zone, name, active)
#define TracyMessageC(text, size, color) TracyMessage(text, size)
#define TracyMessageS(text, size, depth) TracyMessage(text, size)
#define TracyMessageCS(text, size, color, depth) TracyMessage(text, size)
#define TracyMessageLC(text, color) TracyMessageL(text)
#define TracyMessageLS(text, depth) TracyMessageL(text)
#define TracyMessageLCS(text, color, depth) TracyMessageL(text)
#define TracyAllocS(address, size, depth) TracyAlloc(address, size)
#define TracyFreeS(address, depth) TracyFree(address)
#define TracyAllocNS(address, size, depth, pool) TracyAllocN(address, size, pool)
#define TracyFreeNS(address, depth, pool) TracyFreeN(address, pool)
#define TracySecureAlloc TracyAlloc
#define TracySecureFree TracyFree
#define TracySecureAllocN TracyAllocN
#define TracySecureFreeN TracyFreeN
#define TracySecureAllocS TracyAllocS
#define TracySecureFreeS TracyFreeS
#define TracySecureAllocNS TracyAllocNS
#define TracySecureFreeNS TracyFreeNS

// These concern only Tracy's window.
#define TracyNoop
#define ZoneColor(color)
#define ZoneColorV(zone, color)
#define FrameImage(image, width, height, offset, flip)
#define TracyPlotConfig(name, type, step, fill, color)
#define TracySetProgramName(name)
#define TracySourceCallbackRegister(callback, data)
#define TracyParameterRegister(callback, data)
#define TracyParameterSetup(index, name, type, value)
// NOLINTEND(readability-identifier-naming,bugprone-macro-parentheses)

#endif
