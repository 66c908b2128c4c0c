#include "capture/cuda/subscription.hpp"

#include "capture/clock/host_clock.hpp"

namespace skein::cuda {

CUptiResult Subscription::open(Form form, CUpti_CallbackFunc on_call) {
  CUpti_SubscriberHandle handle = nullptr;
  CUptiResult result = taken;
  if (form == Form::sole) {
    result = cupti_.Subscribe(&handle, on_call, nullptr);
  } else if (cupti_.sharing.register_buffers != nullptr) {
    SubscriberOptions options = {.size = sizeof options, .name = "Skein", .allows_others = 1};
    result = cupti_.sharing.subscribe(&handle, on_call, nullptr, &options);
  }
  if (result != CUPTI_SUCCESS) return result;
  handle_ = handle;
  form_ = form;
  return result;
}

void Subscription::close() {
  if (form_.exchange(Form::none) != Form::none) cupti_.Unsubscribe(handle_.exchange(nullptr));
}

CUptiResult Subscription::receive(Receiver receiver) {
  static const Receiver kept = receiver;
  if (form_ == Form::shared) {
    is_on_skeins_clock_ = false;
    return cupti_.sharing.register_buffers(
        handle_,
        [](uint8_t** buffer, size_t* size, size_t* most, void*) { kept.give(buffer, size, most); },
        [](uint8_t* buffer, size_t, size_t valid_size, void*) { kept.take(buffer, valid_size); });
  }
  const auto skeins_clock = [] { return static_cast<uint64_t>(clock::host_now_ns()); };
  is_on_skeins_clock_ = cupti_.ActivityRegisterTimestampCallback(skeins_clock) == CUPTI_SUCCESS;
  return cupti_.ActivityRegisterCallbacks(
      kept.give, [](CUcontext, uint32_t, uint8_t* buffer, size_t, size_t valid_size) {
        kept.take(buffer, valid_size);
      });
}

CUptiResult Subscription::enable(CUpti_ActivityKind kind, bool is_on) const {
  if (form_ == Form::shared) {
    return (is_on ? cupti_.sharing.enable : cupti_.sharing.disable)(handle_, kind, nullptr);
  }
  return (is_on ? cupti_.ActivityEnable : cupti_.ActivityDisable)(kind);
}

CUptiResult Subscription::next_record(std::span<uint8_t> buffer, CUpti_Activity** record) const {
  if (form_ == Form::shared && cupti_.sharing.next_record != nullptr) {
    return cupti_.sharing.next_record(handle_, buffer.data(), buffer.size(), record);
  }
  return cupti_.ActivityGetNextRecord(buffer.data(), buffer.size(), record);
}

size_t Subscription::dropped() const {
  size_t count = 0;
  const CUptiResult result = form_ == Form::shared && cupti_.sharing.dropped != nullptr
                                 ? cupti_.sharing.dropped(handle_, nullptr, 0, &count)
                                 : cupti_.ActivityGetNumDroppedRecords(nullptr, 0, &count);
  return result == CUPTI_SUCCESS ? count : 0;
}

uint64_t Subscription::now() const {
  if (is_on_skeins_clock_) return clock::host_now_ns();
  uint64_t time = 0;
  const CUptiResult result = form_ == Form::shared && cupti_.sharing.timestamp != nullptr
                                 ? cupti_.sharing.timestamp(handle_, &time)
                                 : cupti_.GetTimestamp(&time);
  return result == CUPTI_SUCCESS ? time : clock::wall_now_ns();
}

}  // namespace skein::cuda
