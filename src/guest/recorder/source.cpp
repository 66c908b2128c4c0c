#include "recorder/source.hpp"

#include "recorder/lane.hpp"
#include "recorder/pauses.hpp"
#include "recorder/payload.hpp"

using namespace skein;
using namespace skein::recorder;

namespace {

skein_id of_this_session(const Lane& lane, skein_id id) {
  return lane.session().predates(id) ? 0 : id;
}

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
      .number(of_this_session(lane, work.launch))
      .args(work.args);
}

void put_symbol(Payload& payload, const source::Symbol* symbol) {
  payload.number(symbol != nullptr ? 1 : 0);
  if (symbol == nullptr) return;
  size_t count = 0;
  while (symbol->figures != nullptr && symbol->figures[count].key != nullptr) ++count;
  payload.text(symbol->code_object).number(count);
  for (const skein_arg& figure : std::span(symbol->figures, count)) {
    payload.text(figure.key).number(figure.value.u);
  }
}

// Work is kept if it was launched, or had started, while the session was recording.
bool falls_in_pause(const Lane& lane, skein_id cause, int64_t start_ns) {
  return cause == 0 &&
         (lane.session().header().gate.was_paused_at(start_ns) || was_stopped_at(start_ns));
}

bool falls_in_pause(const Lane& lane, const source::Work& work) {
  return falls_in_pause(lane, work.launch | work.submitted, work.start_ns);
}

void record_gpu_op(const source::Work& work, live::GpuOpKind kind, uint64_t bytes,
                   source::Capture capture) {
  const Lane::Entry lane(Lane::Purpose::gpu);
  if (!lane || falls_in_pause(*lane, work)) return;
  const skein_id captured = of_this_session(*lane, capture.call);
  const uint64_t stack =
      captured != 0 ? capture.stack : skein_source_stack_of(of_this_session(*lane, work.launch));
  const bool is_placed = (stack | captured) != 0;
  Payload payload(*lane, is_placed ? live::Payload::placed_gpu_op : live::Payload::gpu_op);
  if (is_placed) payload.number(stack).number(captured);
  payload.number(static_cast<uint64_t>(kind))
      .number(bytes)
      .number(of_this_session(*lane, work.submitted));
  put_symbol(payload, work.symbol);
  if (!put_work(*lane, payload, work).commit()) {
    lane->count_dropped_gpu_op(work.start_ns, work.end_ns);
  }
}

}  // namespace

void skein_source_gpu_op(const source::Work* work, live::GpuOpKind kind, uint64_t bytes) {
  record_gpu_op(*work, kind, bytes, {});
}

void skein_source_gpu_node(const source::Work* work, live::GpuOpKind kind, uint64_t bytes,
                           const source::Capture* capture) {
  record_gpu_op(*work, kind, bytes, *capture);
}

void skein_source_queue_wait(const source::QueuePoint* waiter, const source::QueuePoint* awaited) {
  const Lane::Entry lane(Lane::Purpose::detail);
  if (!lane) return;
  Payload payload(*lane, live::Payload::queue_wait);
  for (const source::QueuePoint* point : {waiter, awaited}) {
    const source::Queue& queue = *point->queue;
    payload.number(queue.device.identity)
        .text(queue.device.api)
        .number(queue.number)
        .number(point->time_ns);
  }
  payload.commit_detail();
}

void skein_source_counter(const char* name, int64_t time_ns, int64_t value) {
  const Lane::Entry lane(Lane::Purpose::gpu);
  if (!lane || falls_in_pause(*lane, 0, time_ns)) return;
  Payload(*lane, live::Payload::late_counter)
      .text(name)
      .number(time_ns)
      .number(value)
      .commit_event();
}

skein_id skein_source_gpu_submitted(const source::Work* work) {
  const Lane::Entry lane(Lane::Purpose::event);
  if (!lane) return 0;
  Payload payload(*lane, live::Payload::gpu_submitted);
  payload.number(lane->session().ticks());
  put_work(*lane, payload, *work).commit_detail();
  return payload.id();
}

void skein_source_gpu_range(const source::Work* work, live::GpuRangeKind kind) {
  const Lane::Entry lane(Lane::Purpose::gpu);
  if (!lane || falls_in_pause(*lane, *work)) return;
  Payload payload(*lane, live::Payload::gpu_range);
  payload.number(static_cast<uint64_t>(kind))
      .number(of_this_session(*lane, work->submitted))
      .number(work->unfinished ? 1 : 0);
  put_work(*lane, payload, *work).commit_detail();
}

void skein_source_allocation(const source::Allocation* call) {
  const Lane::Entry lane(Lane::Purpose::gpu);
  if (!lane || falls_in_pause(*lane, call->call, call->time_ns)) return;
  Payload(*lane, live::Payload::late_allocation)
      .text(call->pool)
      .number(call->is_free ? 1 : 0)
      .number(call->address)
      .number(call->bytes)
      .number(call->time_ns)
      .number(of_this_session(*lane, call->call))
      .commit_event();
}

void skein_source_reached(live::SourceId id, live::SourceStage stage) {
  const Lane::Entry lane(Lane::Purpose::detail);
  if (!lane) return;
  std::atomic<uint64_t>& stages = lane->session().header().source_stages;
  const uint64_t bit = live::bit_of(id, stage);
  if ((stages.load(std::memory_order_relaxed) & bit) == 0) stages |= bit;
}

void skein_source_clock_point(const source::Device* device, uint64_t ticks, int64_t host_ns,
                              int64_t error_ns) {
  const Lane::Entry lane(Lane::Purpose::detail);
  if (!lane) return;
  Payload payload(*lane, live::Payload::clock_point);
  put_device(payload, *device).number(ticks).number(host_ns).number(error_ns).commit_detail();
}

void skein_source_finding(const char* kind, uint64_t count, const char* detail) {
  if (count == 0) return;
  const Lane::Entry lane(Lane::Purpose::detail);
  if (!lane) return;
  Payload(*lane, live::Payload::finding).text(kind).number(count).text(detail).commit_detail();
}
