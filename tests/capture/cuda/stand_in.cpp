#include "stand_in.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bitset>
#include <chrono>
#include <cstdlib>
#include <map>
#include <mutex>
#include <set>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "capture/cuda/cupti.hpp"

namespace stand_in {
namespace {

using skein::cuda::SharingCalls;
using skein::cuda::SubscriberOptions;

bool behaves_as(std::string_view release) {
  const char* chosen = std::getenv("CUPTI_STAND_IN");
  return chosen != nullptr && chosen == release;
}

// The first interface has only one of these, and a second user's calls replace the first one's.
struct Receiver {
  std::function<void(uint8_t**, size_t*, size_t*)> request;
  std::function<void(uint8_t*, size_t, size_t)> complete;
  CUpti_TimestampCallbackFunc clock = nullptr;
  std::set<CUpti_ActivityKind> kinds;
  std::span<uint8_t> buffer;
  size_t used = 0;
  bool has_unfinished = false;

  [[nodiscard]] uint64_t now() const {
    if (clock != nullptr) return clock();
    return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
  }

  // To whoever is registered now, even if the buffer came from another.
  void hand_back() {
    const std::span<uint8_t> full = std::exchange(buffer, {});
    has_unfinished = false;
    if (!full.empty()) complete(full.data(), full.size(), std::exchange(used, 0));
  }
};

struct Subscriber {
  CUpti_CallbackFunc callback = nullptr;
  void* data = nullptr;
  bool is_live = false;
  bool allows_others = false;
  std::map<CUpti_CallbackDomain, std::bitset<2048>> calls;
  Receiver receiver;
};

struct State {
  std::recursive_mutex mutex;
  std::array<Subscriber, 4> subscribers;
  Receiver first_interface;
  bool has_used_first_interface = false;  // which rules out the second until cuptiFinalize
  size_t dropped = 0;
  std::atomic<uint32_t> correlation = 0;
  std::atomic<size_t> work = 0;
};
State& state = *new State;  // still in use during exit
thread_local size_t flushes = 0;

Subscriber& behind(CUpti_SubscriberHandle handle) {
  auto* subscriber = reinterpret_cast<Subscriber*>(handle);
  if (!subscriber->is_live) std::abort();
  return *subscriber;
}

std::vector<Receiver*> receivers() {
  std::vector<Receiver*> all{&state.first_interface};
  for (Subscriber& each : state.subscribers) all.push_back(&each.receiver);
  return all;
}

CUptiResult subscribe(CUpti_SubscriberHandle* handle, const Subscriber& newcomer) {
  const std::scoped_lock lock(state.mutex);
  const bool clashes = std::ranges::any_of(state.subscribers, [&](const Subscriber& other) {
    return other.is_live && !(other.allows_others && newcomer.allows_others);
  });
  if (behaves_as("taken") || clashes ||
      (newcomer.allows_others && state.has_used_first_interface)) {
    return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
  }
  Subscriber& place = *std::ranges::find(state.subscribers, false, &Subscriber::is_live);
  place = newcomer;
  place.is_live = true;
  *handle = reinterpret_cast<CUpti_SubscriberHandle>(&place);
  return CUPTI_SUCCESS;
}

CUptiResult in_first_interface(const std::function<void(Receiver&)>& change) {
  const std::scoped_lock lock(state.mutex);
  if (std::ranges::any_of(state.subscribers, &Subscriber::allows_others)) {
    return CUPTI_ERROR_NOT_COMPATIBLE;
  }
  state.has_used_first_interface = true;
  change(state.first_interface);
  return CUPTI_SUCCESS;
}

void tell_subscribers(CUpti_CallbackDomain domain, CUpti_CallbackId id, const auto& call) {
  for (Subscriber& each : state.subscribers) {
    std::unique_lock lock(state.mutex);
    if (!each.is_live || !each.calls[domain][id]) continue;
    const auto [callback, data] = std::pair(each.callback, each.data);
    lock.unlock();
    ++state.work;
    callback(data, domain, id, &call);
  }
}

void append(Receiver& receiver, const std::string& record, bool is_finished) {
  if (receiver.used + record.size() > receiver.buffer.size()) {
    receiver.hand_back();
    uint8_t* buffer = nullptr;
    size_t size = 0;
    size_t most_records = 0;
    receiver.request(&buffer, &size, &most_records);
    if (buffer == nullptr && behaves_as("12.8")) std::abort();
    if (buffer == nullptr) return drop(1);
    if (reinterpret_cast<uintptr_t>(buffer) % 8 != 0) std::abort();
    receiver.buffer = {buffer, size};
  }
  std::ranges::copy(record, &receiver.buffer[receiver.used]);
  receiver.used += record.size();
  receiver.has_unfinished |= !is_finished;
}

}  // namespace

void call(CUpti_CallbackDomain domain, CUpti_CallbackId id,
          const std::function<void(uint32_t)>& inside, const void* parameters, int result) {
  CUpti_CallbackData data{};
  data.correlationId = ++state.correlation;
  data.functionParams = parameters;
  data.functionReturnValue = &result;
  data.callbackSite = CUPTI_API_ENTER;
  tell_subscribers(domain, id, data);
  if (inside) inside(data.correlationId);
  data.callbackSite = CUPTI_API_EXIT;
  tell_subscribers(domain, id, data);
}

void announce(CUpti_CallbackIdResource event, void* descriptor) {
  tell_subscribers(CUPTI_CB_DOMAIN_RESOURCE, event,
                   CUpti_ResourceData{.resourceDescriptor = descriptor});
}

void add(CUpti_ActivityKind kind, const std::function<std::string(const Clock&)>& make,
         bool is_finished) {
  const std::scoped_lock lock(state.mutex);
  for (Receiver* receiver : receivers()) {
    if (!receiver->kinds.contains(kind)) continue;
    ++state.work;
    append(*receiver, make([&] { return receiver->now(); }), is_finished);
  }
}

void drop(size_t records) {
  const std::scoped_lock lock(state.mutex);
  state.dropped += records;
}

bool holds_buffers() {
  const std::scoped_lock lock(state.mutex);
  return std::ranges::any_of(receivers(), [](Receiver* each) { return !each->buffer.empty(); });
}

bool traces_kernels() {
  const std::scoped_lock lock(state.mutex);
  return std::ranges::any_of(receivers(), [](Receiver* each) {
    return each->kinds.contains(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
  });
}

size_t work_done() {
  return state.work;
}

size_t own_flushes() {
  return flushes;
}

void exit_suddenly() {
  _exit(0);
}

}  // namespace stand_in

using namespace stand_in;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, readability-identifier-naming)
CUptiResult cuptiGetVersion(uint32_t* version) {
  *version = 130'001;
  if (behaves_as("12.8")) *version = 26;
  if (behaves_as("13.0.48")) *version = 130'000;
  if (behaves_as("13.3")) *version = 130'300;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetTimestamp(uint64_t* time) {
  const std::scoped_lock lock(state.mutex);
  *time = state.first_interface.now();
  return CUPTI_SUCCESS;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle* handle, CUpti_CallbackFunc callback,
                           void* data) {
  return subscribe(handle, {.callback = callback, .data = data});
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle handle) {
  const std::scoped_lock lock(state.mutex);
  behind(handle) = {};
  return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableDomain(uint32_t enable, CUpti_SubscriberHandle handle,
                              CUpti_CallbackDomain domain) {
  const std::scoped_lock lock(state.mutex);
  std::bitset<2048>& calls = behind(handle).calls[domain];
  enable != 0 ? calls.set() : calls.reset();
  return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle handle,
                                CUpti_CallbackDomain domain, CUpti_CallbackId id) {
  const std::scoped_lock lock(state.mutex);
  behind(handle).calls[domain][id] = enable != 0;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterTimestampCallback(CUpti_TimestampCallbackFunc clock) {
  if (behaves_as("own_clock")) return CUPTI_ERROR_NOT_SUPPORTED;
  return in_first_interface([&](Receiver& receiver) { receiver.clock = clock; });
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc request,
                                           CUpti_BuffersCallbackCompleteFunc complete) {
  return in_first_interface([&](Receiver& receiver) {
    receiver.request = request;
    receiver.complete = std::bind_front(complete, nullptr, 0);
  });
}

CUptiResult cuptiActivitySetAttribute(CUpti_ActivityAttribute /*attribute*/, size_t* /*size*/,
                                      void* /*value*/) {
  return in_first_interface([](Receiver& /*receiver*/) {});
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) {
  return in_first_interface([&](Receiver& receiver) { receiver.kinds.insert(kind); });
}

CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind) {
  return in_first_interface([&](Receiver& receiver) { receiver.kinds.erase(kind); });
}

CUptiResult cuptiActivityFlushAll(uint32_t flags) {
  if (behaves_as("13.0.48")) std::abort();
  ++flushes;
  usleep(100);  // The real one waits for a thread of its own.
  const std::scoped_lock lock(state.mutex);
  for (Receiver* each : receivers()) {
    if (!each->has_unfinished || flags == CUPTI_ACTIVITY_FLAG_FLUSH_FORCED) each->hand_back();
  }
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext /*context*/, uint32_t /*stream*/,
                                              size_t* dropped) {
  const std::scoped_lock lock(state.mutex);
  *dropped = std::exchange(state.dropped, 0);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetStreamIdEx(CUcontext /*context*/, CUstream stream, uint8_t is_per_thread,
                               uint32_t* id) {
  *id = static_cast<uint32_t>(reinterpret_cast<uintptr_t>(stream));
  if (stream == nullptr) *id = is_per_thread != 0 ? 13 : 7;
  return *id == foreign_stream ? CUPTI_ERROR_INVALID_STREAM : CUPTI_SUCCESS;
}

CUptiResult cuptiGetContextId(CUcontext /*context*/, uint32_t* id) {
  *id = 0;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetDeviceId(CUcontext /*context*/, uint32_t* id) {
  *id = 0;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetGraphNodeId(CUgraphNode node, uint64_t* id) {
  *id = reinterpret_cast<uintptr_t>(node);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityConfigureUnifiedMemoryCounter(
    CUpti_ActivityUnifiedMemoryCounterConfig* /*counters*/, uint32_t /*count*/) {
  return behaves_as("no_paging") ? CUPTI_ERROR_UM_PROFILING_NOT_SUPPORTED : CUPTI_SUCCESS;
}

CUptiResult cuptiFinalize() {
  const std::scoped_lock lock(state.mutex);
  state.subscribers = {};
  state.first_interface = {};
  state.has_used_first_interface = false;
  return CUPTI_SUCCESS;
}

// The second interface. Headers before 13.2 lack some of it and later ones have other types, so
// these get their names from the linker.
// NOLINTBEGIN(misc-use-internal-linkage)
namespace second_interface {

CUptiResult subscribe(CUpti_SubscriberHandle*, CUpti_CallbackFunc, void*,
                      SubscriberOptions*) asm("cuptiSubscribe_v2");
CUptiResult register_buffers(CUpti_SubscriberHandle, SharingCalls::Request,
                             SharingCalls::Complete) asm("cuptiActivityRegisterCallbacks_v2");
CUptiResult enable(CUpti_SubscriberHandle, CUpti_ActivityKind, void*) asm("cuptiActivityEnable_v2");
CUptiResult disable(CUpti_SubscriberHandle, CUpti_ActivityKind,
                    void*) asm("cuptiActivityDisable_v2");

CUptiResult subscribe(CUpti_SubscriberHandle* handle, CUpti_CallbackFunc callback, void* data,
                      SubscriberOptions* options) {
  const bool allows_others = behaves_as("13.3") && options->allows_others != 0;
  return stand_in::subscribe(handle,
                             {.callback = callback, .data = data, .allows_others = allows_others});
}

CUptiResult register_buffers(CUpti_SubscriberHandle handle, SharingCalls::Request request,
                             SharingCalls::Complete complete) {
  const std::scoped_lock lock(state.mutex);
  Receiver& receiver = behind(handle).receiver;
  receiver.request = [=](auto... arguments) { request(arguments..., nullptr); };
  receiver.complete = [=](auto... arguments) { complete(arguments..., nullptr); };
  return CUPTI_SUCCESS;
}

CUptiResult enable(CUpti_SubscriberHandle handle, CUpti_ActivityKind kind, void* /*options*/) {
  const std::scoped_lock lock(state.mutex);
  behind(handle).receiver.kinds.insert(kind);
  return CUPTI_SUCCESS;
}

CUptiResult disable(CUpti_SubscriberHandle handle, CUpti_ActivityKind kind, void* /*options*/) {
  const std::scoped_lock lock(state.mutex);
  behind(handle).receiver.kinds.erase(kind);
  return CUPTI_SUCCESS;
}

}  // namespace second_interface
// NOLINTEND(misc-use-internal-linkage)
// NOLINTEND(readability-inconsistent-declaration-parameter-name, readability-identifier-naming)
