#include "capture/cuda/streams.hpp"

#include <algorithm>
#include <utility>

#include "capture/clock/host_clock.hpp"
#include "recorder/source.hpp"

namespace skein::cuda {

Streams::Call Streams::call_named(std::string_view name) {
  if (name.ends_with("EventRecord") || name.ends_with("EventRecordWithFlags"))
    return Call::records_event;
  if (name.ends_with("StreamWaitEvent")) return Call::waits_for_event;
  if (name.ends_with("EventDestroy")) return Call::destroys_event;
  if (name.ends_with("StreamBeginCapture") || name.ends_with("StreamBeginCaptureToGraph"))
    return Call::begins_capture;
  return name.ends_with("StreamEndCapture") ? Call::ends_capture : Call::none;
}

std::optional<Streams::Point> Streams::point_on(CUstream stream, CUcontext context,
                                                bool is_per_thread) const {
  Point point = {.time_ns = clock::host_now_ns()};
  const bool is_known = cupti_.GetStreamIdEx(context, stream, is_per_thread ? 1 : 0,
                                             &point.stream) == CUPTI_SUCCESS &&
                        cupti_.GetContextId(context, &point.context) == CUPTI_SUCCESS &&
                        cupti_.GetDeviceId(context, &point.device) == CUPTI_SUCCESS;
  return is_known ? std::optional(point) : std::nullopt;
}

// The parameters of each of these calls, in the runtime and in the driver, begin with its handles.
void Streams::note(Call kind, const CUpti_CallbackData& call, bool is_per_thread, bool has_failed) {
  // A capture that has gone wrong is over too.
  if (has_failed && kind != Call::ends_capture) return;
  void* const* const handles = static_cast<void* const*>(call.functionParams);
  std::optional<Point> point;
  if (kind == Call::records_event || kind == Call::waits_for_event) {
    void* const stream = handles[kind == Call::records_event ? 1 : 0];
    point = point_on(static_cast<CUstream>(stream), call.context, is_per_thread);
  }

  const std::scoped_lock lock(mutex_);
  if (kind == Call::records_event) {
    events_[handles[0]] = {point, capturing_.contains(handles[1])};
  } else if (kind == Call::waits_for_event) {
    note_wait(handles[0], handles[1], point);
  } else if (kind == Call::destroys_event) {
    events_.erase(handles[0]);
  } else if (kind == Call::begins_capture) {
    ++captures_;
    capturing_.insert(handles[0]);
  } else {
    captures_ = std::max(captures_ - 1, 0);
    if (captures_ == 0) capturing_.clear();
  }
}

void Streams::note_wait(void* stream, void* event, const std::optional<Point>& point) {
  // So many gather only while another profiler has the records, and so none has work to link.
  constexpr size_t most_waits = 100'000;
  const auto recorded = events_.find(event);
  if (recorded == events_.end() || capturing_.contains(stream)) return;
  const auto& [awaited, is_captured] = recorded->second;
  if (is_captured) {
    if (captures_ > 0) capturing_.insert(stream);
  } else if (!point || !awaited) {
    skein_source_finding("stream_wait_unknown", 1,
                         "Waits between CUDA streams have no link, since CUPTI did not identify "
                         "a stream that belongs to a context other than the current one.");
  } else if (waits_.size() < most_waits &&
             (point->stream != awaited->stream || point->context != awaited->context)) {
    waits_.push_back({*point, *awaited});
  }
}

std::vector<Streams::Wait> Streams::take_waits() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(waits_, {});
}

void Streams::set_name(CUstream stream, std::string name) {
  uint32_t id = 0;
  if (cupti_.GetStreamIdEx == nullptr ||
      cupti_.GetStreamIdEx(nullptr, stream, 0, &id) != CUPTI_SUCCESS)
    return;
  const std::scoped_lock lock(mutex_);
  names_[id] = std::move(name);
}

std::string Streams::name_of(uint32_t stream) const {
  const std::string number = "stream " + std::to_string(stream);
  const std::scoped_lock lock(mutex_);
  const auto named = names_.find(stream);
  return named == names_.end() ? number : number + " (" + named->second + ")";
}

}  // namespace skein::cuda
