#include "recorder/source.hpp"

#include "recorder/lane.hpp"
#include "recorder/payload.hpp"

using namespace skein;
using namespace skein::recorder;

namespace {

Payload& put_device(Payload& payload, const source::Device& device) {
  return payload.number(device.identity).text(device.api).text(device.name);
}

Payload& put_work(const Lane& lane, Payload& payload, const source::Work& work) {
  return put_device(payload, work.queue->device)
      .number(work.queue->number)
      .text(work.queue->name)
      .text(work.name)
      .number(work.start_ns)
      .number(work.end_ns)
      .number(lane.session().predates(work.launch) ? 0 : work.launch)
      .args(work.args);
}

// Work is kept if it was launched, or had started, while the session was recording.
bool falls_in_pause(const Lane& lane, const source::Work& work) {
  const std::optional<int64_t> paused_since = lane.session().header().gate.paused_since();
  return work.launch == 0 && paused_since && work.start_ns >= *paused_since;
}

}  // namespace

void skein_source_gpu_op(const source::Work* work, live::GpuOpKind kind, uint64_t bytes) {
  const Lane::Entry lane(Lane::Purpose::gpu);
  if (!lane || falls_in_pause(*lane, *work)) return;
  Payload payload(*lane, live::Payload::gpu_op);
  payload.number(static_cast<uint64_t>(kind)).number(bytes);
  if (!put_work(*lane, payload, *work).commit()) {
    lane->count_dropped_gpu_op(work->start_ns, work->end_ns);
  }
}

skein_id skein_source_gpu_submitted(const source::Work* work) {
  const Lane::Entry lane(Lane::Purpose::event);
  if (!lane) return 0;
  Payload payload(*lane, live::Payload::gpu_submitted);
  payload.number(lane->session().ticks());
  put_work(*lane, payload, *work).commit_detail();
  return payload.id();
}

void skein_source_gpu_range(const source::Work* work, live::GpuRangeKind kind, skein_id submitted) {
  const Lane::Entry lane(Lane::Purpose::gpu);
  if (!lane || (submitted == 0 && falls_in_pause(*lane, *work))) return;
  Payload payload(*lane, live::Payload::gpu_range);
  payload.number(static_cast<uint64_t>(kind))
      .number(lane->session().predates(submitted) ? 0 : submitted);
  put_work(*lane, payload, *work).commit_detail();
}

void skein_source_clock_point(const source::Device* device, uint64_t ticks, int64_t host_ns,
                              int64_t error_ns) {
  const Lane::Entry lane(Lane::Purpose::detail);
  if (!lane) return;
  Payload payload(*lane, live::Payload::clock_point);
  put_device(payload, *device).number(ticks).number(host_ns).number(error_ns).commit_detail();
}

void skein_source_finding(const char* kind, uint64_t count, const char* detail) {
  const Lane::Entry lane(Lane::Purpose::detail);
  if (!lane) return;
  Payload(*lane, live::Payload::finding).text(kind).number(count).text(detail).commit_detail();
}
