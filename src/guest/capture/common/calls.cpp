#include "capture/common/calls.hpp"

#include <algorithm>
#include <array>
#include <string_view>

#include "capture/common/errors.hpp"
#include "recorder/source.hpp"

namespace skein::capture {
namespace {

struct OpenCall {
  const Function* function;
  skein_id zone;
  bool is_launching;  // it, or a call around it
  skein_id launch;
};

struct OpenCalls {
  std::array<OpenCall, 16> calls;
  size_t depth;
};
constinit thread_local OpenCalls open{};

}  // namespace

Function function_named(const char* name, const char* category) {
  constexpr std::array of_work = {"Launch", "Memcpy", "Memset", "Prefetch", "_copy", "_fill"};
  constexpr std::array of_memory = {"Alloc", "alloc", "Free", "_free", "egister"};
  const auto is_in_name = [&](const char* word) {
    return std::string_view(name).find(word) != std::string_view::npos;
  };
  const bool sends_work = std::ranges::any_of(of_work, is_in_name);
  return {{name, category}, sends_work || std::ranges::any_of(of_memory, is_in_name), sends_work};
}

bool Calls::enter(Function& function, uint64_t correlation) {
  if (open.depth == open.calls.size() || skein_source_is_stopped()) return false;
  const skein_id zone = skein_zone_begin(&function.site);
  OpenCall call = {&function, zone, function.may_launch, zone};
  if (open.depth > 0 && open.calls[open.depth - 1].is_launching) {
    call.is_launching = true;
    call.launch = open.calls[open.depth - 1].launch;
  } else if (function.sends_work) {
    skein_source_launches(zone);
  }
  open.calls[open.depth++] = call;
  if (call.is_launching && launches_ != nullptr) {
    const std::scoped_lock lock(mutex_);
    launches_[correlation % capacity] = {correlation, call.launch};
  }
  return true;
}

bool Calls::leave(const Function& function, const char* error) {
  if (open.depth == 0 || open.calls[open.depth - 1].function != &function) return false;
  const skein_id zone = open.calls[--open.depth].zone;
  if (error != nullptr && open.depth == 0) note_error(zone, error);
  skein_zone_end(zone);
  return true;
}

skein_id Calls::open_launch() {
  if (open.depth == 0) return 0;
  const OpenCall& call = open.calls[open.depth - 1];
  return call.is_launching ? call.launch : 0;
}

skein_id Calls::open_zone() {
  return open.depth == 0 ? 0 : open.calls[open.depth - 1].zone;
}

bool Calls::is_in_call() {
  return open.depth > 0;
}

skein_id Calls::launch_of(uint64_t correlation) const {
  if (launches_ == nullptr) return 0;
  const std::scoped_lock lock(mutex_);
  const Launch& launch = launches_[correlation % capacity];
  return launch.correlation == correlation ? launch.zone : 0;
}

}  // namespace skein::capture
