// One call of the program's, as a hook has it. A hook makes that call exactly once and returns its
// result, whatever else fails.
#pragma once

#include <skein/abi.h>

#include <utility>

#include "capture/opengl/context.hpp"
#include "recorder/source.hpp"

namespace skein::opengl {

constexpr const char* category = "opengl";

class InDriver {
 public:
  InDriver() = default;
  InDriver(const InDriver&) = delete;
  InDriver& operator=(const InDriver&) = delete;
  ~InDriver() { is_in_driver = was_; }

 private:
  bool was_ = std::exchange(is_in_driver, true);
};

class CallZone {
 public:
  CallZone() = default;
  explicit CallZone(skein_site& site) { begin(site); }
  CallZone(const CallZone&) = delete;
  CallZone& operator=(const CallZone&) = delete;
  ~CallZone() {
    if (id_ != 0) skein_zone_end(id_);
  }

  skein_id begin(skein_site& site) { return id_ = skein_zone_begin(&site); }
  skein_id begin_launch(skein_site& site) {
    skein_source_launches(begin(site));
    return id_;
  }
  [[nodiscard]] skein_id id() const { return id_; }

 private:
  skein_id id_ = 0;
};

template <class Result, class... Parameters>
struct Call {
  Result operator()(Parameters... arguments) const {
    return reinterpret_cast<Result (*)(Parameters...)>(next)(arguments...);
  }

  skein_site& site;
  void* next;
};

// The thread's context, if the source may add calls to it now.
inline Context* timed_context() {
  Context* const context = current_context;
  return context != nullptr && context->is_timing() ? context : nullptr;
}

// For a call that sends the open operation to the GPU, or waits for it. Results are looked for
// only after such calls, where the flush that comes with a look changes nothing.
class Flushing {
 public:
  enum class Look : uint8_t { never, now_and_then, always };

  explicit Flushing(Look look);
  Flushing(const Flushing&) = delete;
  Flushing& operator=(const Flushing&) = delete;
  ~Flushing();

 private:
  Look look_;
};

}  // namespace skein::opengl
