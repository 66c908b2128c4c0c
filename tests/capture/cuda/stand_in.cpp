#include "stand_in.hpp"

#include <cstdlib>
#include <cstring>
#include <mutex>
#include <set>
#include <string>
#include <utility>

namespace stand_in {

bool is_taken = false;
bool refuses_clocks = false;

namespace {

struct State {
  std::mutex mutex;
  CUpti_CallbackFunc subscriber = nullptr;
  CUpti_TimestampCallbackFunc clock = nullptr;
  CUpti_BuffersCallbackRequestFunc request = nullptr;
  CUpti_BuffersCallbackCompleteFunc complete = nullptr;
  std::set<CUpti_CallbackDomain> domains;
  std::set<std::pair<CUpti_CallbackDomain, CUpti_CallbackId>> disabled;
  std::set<CUpti_ActivityKind> kinds;
  std::string records;
  bool has_unfinished = false;
  size_t dropped = 0;
  uint32_t correlation = 0;
};
State& state = *new State;  // still in use during exit

}  // namespace

uint64_t now() {
  uint64_t time = 0;
  if (state.clock != nullptr) return state.clock();
  cuptiGetTimestamp(&time);
  return time;
}

void call(CUpti_CallbackDomain domain, CUpti_CallbackId id,
          const std::function<void(uint32_t)>& inside) {
  const bool is_wanted = state.domains.contains(domain) && !state.disabled.contains({domain, id});
  CUpti_CallbackData data{};
  data.correlationId = ++state.correlation;
  data.callbackSite = CUPTI_API_ENTER;
  if (is_wanted) state.subscriber(nullptr, domain, id, &data);
  if (inside) inside(data.correlationId);
  data.callbackSite = CUPTI_API_EXIT;
  if (is_wanted) state.subscriber(nullptr, domain, id, &data);
}

void add(const CUpti_Activity& record, size_t size, bool is_finished) {
  const std::scoped_lock lock(state.mutex);
  if (!state.kinds.contains(record.kind)) return;
  state.records.append(reinterpret_cast<const char*>(&record), size);
  state.has_unfinished |= !is_finished;
}

void drop(size_t records) {
  const std::scoped_lock lock(state.mutex);
  state.dropped += records;
}

}  // namespace stand_in

using stand_in::state;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
CUptiResult cuptiSubscribe(CUpti_SubscriberHandle* /*handle*/, CUpti_CallbackFunc callback,
                           void* /*data*/) {
  if (stand_in::is_taken) return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
  state.subscriber = callback;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableDomain(uint32_t /*enable*/, CUpti_SubscriberHandle /*handle*/,
                              CUpti_CallbackDomain domain) {
  state.domains.insert(domain);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle /*handle*/,
                                CUpti_CallbackDomain domain, CUpti_CallbackId id) {
  if (enable == 0) state.disabled.insert({domain, id});
  return CUPTI_SUCCESS;
}

// As NVIDIA documents it, the clock has to be chosen before any record is made.
CUptiResult cuptiActivityRegisterTimestampCallback(CUpti_TimestampCallbackFunc clock) {
  if (!state.kinds.empty()) std::abort();
  if (stand_in::refuses_clocks) return CUPTI_ERROR_NOT_SUPPORTED;
  state.clock = clock;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc request,
                                           CUpti_BuffersCallbackCompleteFunc complete) {
  state.request = request;
  state.complete = complete;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) {
  state.kinds.insert(kind);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushAll(uint32_t flags) {
  std::unique_lock lock(state.mutex);
  if (state.records.empty() ||
      (state.has_unfinished && flags != CUPTI_ACTIVITY_FLAG_FLUSH_FORCED)) {
    return CUPTI_SUCCESS;
  }
  const std::string records = std::exchange(state.records, {});
  lock.unlock();
  uint8_t* buffer = nullptr;
  size_t size = 0;
  size_t most_records = 0;
  state.request(&buffer, &size, &most_records);
  if (size < records.size() || reinterpret_cast<uintptr_t>(buffer) % 8 != 0) std::abort();
  records.copy(reinterpret_cast<char*>(buffer), records.size());
  state.complete(nullptr, 0, buffer, size, records.size());
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext /*context*/, uint32_t /*stream*/,
                                              size_t* dropped) {
  const std::scoped_lock lock(state.mutex);
  *dropped = std::exchange(state.dropped, 0);
  return CUPTI_SUCCESS;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
