// What _skein_calls.py cannot ask of libskein itself, since it needs a struct or a source's number.
#include <skein/request.h>

#include <string_view>
#include <vector>

#include "capture/common/guard.hpp"

namespace skein::serving {
namespace {

// The step that this thread is in. One that is entered inside it is a part of it.
struct Visit {
  int depth;
  bool is_on_cpu;
  skein_step step;
};
constinit thread_local Visit visit{};

}  // namespace
}  // namespace skein::serving

using namespace skein;
using serving::visit;

extern "C" {

// `source` is a name from sources.def.
SKEIN_API void skein_serving_reached(const char* source, live::SourceStage stage) {
#define SKEIN_FOLDER(name) \
  if (std::string_view(source) == #name) skein_source_reached(live::SourceId::name, stage);
#include "live/sources.def"
#undef SKEIN_FOLDER
}

SKEIN_API skein_request* skein_serving_begin(const char* model, const char* caller_id,
                                             const char* traceparent) {
  skein_request_options options{};
  options.caller_id = caller_id;
  options.traceparent = traceparent;
  return skein_request_begin(model, -1, &options);
}

// Either `requests` or `caller_ids` is null.
SKEIN_API skein_id skein_serving_batch(const char* model, size_t count, const uint32_t* weights,
                                       const skein_request* const* requests,
                                       const char* const* caller_ids) {
  skein_id batch = 0;
  capture::guarded([&] {
    std::vector<skein_named_member> members(count);
    for (size_t i = 0; i < count; ++i) {
      members[i] = {requests != nullptr ? requests[i] : nullptr, weights[i],
                    caller_ids != nullptr ? caller_ids[i] : nullptr};
    }
    batch = skein_batch_create_named(model, members.data(), count);
  });
  return batch;
}

SKEIN_API void skein_serving_enter(skein_id batch, bool is_on_cpu) {
  if (visit.depth++ > 0) return;
  visit.is_on_cpu = is_on_cpu;
  if (is_on_cpu) return skein_step_enter(&visit.step, batch);
  visit.step.zone = skein_batch_enter(batch);
}

SKEIN_API void skein_serving_leave() {
  if (--visit.depth > 0) return;
  if (visit.is_on_cpu) return skein_step_leave(&visit.step);
  SKEIN_ZONE_END(visit.step.zone);
}
}
