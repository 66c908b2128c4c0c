#include "model/events.hpp"

#include <initializer_list>

#include "model/samples.hpp"

namespace skein {
namespace {

// A file from a later release may hold kinds that this one has no word for.
template <class Kind>
std::string_view pick(Kind kind, std::initializer_list<std::string_view> names) {
  const auto index = static_cast<size_t>(kind);
  return index < names.size() ? names.begin()[index] : "other";
}

}  // namespace

std::string_view name_of(TraceState state) {
  return pick(state, {"incomplete", "complete", "recording"});
}

std::string_view name_of(Ending ending) {
  return pick(ending, {"none", "unknown", "exited", "signaled", "exec"});
}

std::string_view name_of(DefinitionKind kind) {
  return pick(kind, {"host", "processor", "stream", "code_object", "kernel_symbol", "counter"});
}

std::string_view name_of(MarkKind kind) {
  return pick(kind, {"mark", "message", "frame"});
}

std::string_view name_of(GpuOpKind kind) {
  return pick(kind, {"kernel", "pass", "copy", "fill"});
}

std::string_view name_of(GpuRangeKind kind) {
  return pick(kind, {"submit", "label", "zone", "fault"});
}

std::string_view name_of(AllocationKind kind) {
  return pick(kind, {"allocate", "free", "reallocate", "reclaim"});
}

std::string_view name_of(WaitReason reason) {
  return pick(reason, {"unknown", "lock", "condition", "sleep", "disk", "network", "pipe", "child",
                       "gpu", "gil", "preempted"});
}

std::string_view name_of(GapKind kind) {
  return pick(kind, {"dropped", "gpu_dropped", "stalled", "paused", "missing", "interrupted",
                     "gpu_unwatched"});
}

}  // namespace skein
