// Stands between the program's own profiler and CUPTI. Each function here has the effect that
// CUPTI's would have if Skein were not there.
#include "capture/common/guard.hpp"
#include "capture/common/redirect.hpp"
#include "capture/cuda/tracing.hpp"

namespace skein::cuda {
namespace {

using Form = Subscription::Form;

constexpr int most_domains = 16;

// Holds the lock for one call, and then lets Tracing follow what has changed.
class Visit {
 public:
  Visit() = default;
  Visit(const Visit&) = delete;
  Visit& operator=(const Visit&) = delete;
  ~Visit() {
    capture::guarded([&] { host.follow(); });
  }

  [[nodiscard]] bool is_skeins(CUpti_SubscriberHandle handle) const {
    return guest.shares_handle && handle == host.subscription().handle();
  }

  Tracing& host = tracing();
  const std::unique_lock<std::recursive_mutex> lock = host.lock();
  Guest& guest = host.guest();
  const Cupti& cupti = host.cupti();
};

// Callbacks.

CUptiResult subscribe(CUpti_SubscriberHandle* handle, CUpti_CallbackFunc callback, void* data) {
  const Visit visit;
  visit.host.return_to_first_interface();
  if (handle == nullptr || visit.host.subscription().form() != Form::sole) {
    const CUptiResult result = visit.cupti.Subscribe(handle, callback, data);
    if (result == CUPTI_SUCCESS) ++visit.guest.subscribers;
    return result;
  }
  if (std::exchange(visit.guest.shares_handle, true)) return taken;
  visit.guest.data = data;
  visit.guest.callback = callback;
  *handle = visit.host.subscription().handle();
  return CUPTI_SUCCESS;
}

CUptiResult subscribe_v2(CUpti_SubscriberHandle* handle, CUpti_CallbackFunc callback, void* data,
                         SubscriberOptions* options) {
  const Visit visit;
  if (visit.guest.shares_handle) return taken;
  const bool allows_others = options != nullptr &&
                             options->size > offsetof(SubscriberOptions, allows_others) &&
                             options->allows_others != 0;
  const Form form = visit.host.subscription().form();
  const bool is_in_the_way = form == Form::sole || (form == Form::shared && !allows_others);
  if (is_in_the_way) visit.host.withdraw();
  CUptiResult result = visit.cupti.sharing.subscribe(handle, callback, data, options);
  if (result == taken && is_in_the_way && visit.host.reset_cupti()) {
    result = visit.cupti.sharing.subscribe(handle, callback, data, options);
  }
  if (result != CUPTI_SUCCESS) return result;
  ++visit.guest.subscribers;
  if (allows_others) visit.host.join_others();
  return result;
}

CUptiResult enable_callback(uint32_t enable, CUpti_SubscriberHandle handle,
                            CUpti_CallbackDomain domain, CUpti_CallbackId id) {
  const Visit visit;
  const bool is_shared = visit.is_skeins(handle) && ApiCalls::covers(domain, id);
  const bool is_on = enable != 0 || (is_shared && visit.host.wants_call(domain, id));
  const CUptiResult result = visit.cupti.EnableCallback(is_on ? 1 : 0, handle, domain, id);
  if (is_shared && result == CUPTI_SUCCESS) visit.guest.wishes(domain)[id] = enable != 0;
  return result;
}

CUptiResult enable_domain(uint32_t enable, CUpti_SubscriberHandle handle,
                          CUpti_CallbackDomain domain) {
  const Visit visit;
  if (!visit.is_skeins(handle) || !ApiCalls::covers(domain, 0)) {
    return visit.cupti.EnableDomain(enable, handle, domain);
  }
  for (std::atomic<bool>& wish : visit.guest.wishes(domain)) wish = enable != 0;
  return visit.host.choose_calls(domain);
}

CUptiResult enable_all_domains(uint32_t enable, CUpti_SubscriberHandle handle) {
  const Visit visit;
  if (!visit.is_skeins(handle)) return visit.cupti.EnableAllDomains(enable, handle);
  for (int domain = 1; domain < most_domains; ++domain) {
    enable_domain(enable, handle, static_cast<CUpti_CallbackDomain>(domain));
  }
  return CUPTI_SUCCESS;
}

CUptiResult unsubscribe(CUpti_SubscriberHandle handle) {
  const Visit visit;
  if (!visit.is_skeins(handle)) {
    const CUptiResult result = visit.cupti.Unsubscribe(handle);
    if (result == CUPTI_SUCCESS && visit.guest.subscribers > 0) --visit.guest.subscribers;
    return result;
  }
  visit.guest.callback = nullptr;
  enable_all_domains(0, handle);
  visit.guest.shares_handle = false;
  return CUPTI_SUCCESS;
}

// Records.

void give_buffer(uint8_t** buffer, size_t* size, size_t* most_records) {
  Guest& guest = tracing().guest();
  guest.give.load()(buffer, size, most_records);
  if (*buffer != nullptr) ++guest.buffers;
}

void take_buffer(CUcontext context, uint32_t stream, uint8_t* buffer, size_t size,
                 size_t valid_size) {
  Guest& guest = tracing().guest();
  guest.take.load()(context, stream, buffer, size, valid_size);
  if (buffer != nullptr) --guest.buffers;
}

CUptiResult register_buffers(CUpti_BuffersCallbackRequestFunc give,
                             CUpti_BuffersCallbackCompleteFunc take) {
  if (give == nullptr || take == nullptr) return CUPTI_ERROR_INVALID_PARAMETER;
  const Visit visit;
  visit.host.lend();
  visit.guest.give = give;
  visit.guest.take = take;
  return visit.cupti.ActivityRegisterCallbacks(give_buffer, take_buffer);
}

CUptiResult register_clock(CUpti_TimestampCallbackFunc clock) {
  const Visit visit;
  visit.host.lend();
  const CUptiResult result = visit.cupti.ActivityRegisterTimestampCallback(clock);
  if (result == CUPTI_SUCCESS) visit.guest.clock = clock;
  return result;
}

CUptiResult read_clock(uint64_t* time) {
  const Visit visit;
  if (time == nullptr || !visit.host.has_replaced_clock()) return visit.cupti.GetTimestamp(time);
  *time = visit.guest.clock != nullptr ? visit.guest.clock() : clock::wall_now_ns();
  return CUPTI_SUCCESS;
}

CUptiResult set_attribute(CUpti_ActivityAttribute attribute, size_t* size, void* value) {
  const Visit visit;
  visit.host.lend();
  return visit.cupti.ActivitySetAttribute(attribute, size, value);
}

// `call` enables or disables the kind, for that context or else for all.
CUptiResult change_kind(CUcontext context, CUpti_ActivityKind kind, bool is_on, auto call) {
  const Visit visit;
  visit.host.lend();
  const CUptiResult result = call(visit.cupti);
  if (!is_on) {
    std::erase_if(visit.guest.kinds, [&](const auto& each) {
      return each.second == kind && (context == nullptr || each.first == context);
    });
  } else if (result == CUPTI_SUCCESS) {
    visit.guest.kinds.emplace(context, kind);
  }
  return result;
}

template <auto function, bool is_on>
CUptiResult change_for_all(CUpti_ActivityKind kind) {
  return change_kind(nullptr, kind, is_on,
                     [&](const Cupti& cupti) { return (cupti.*function)(kind); });
}

template <auto function, bool is_on>
CUptiResult change_for_one(CUcontext context, CUpti_ActivityKind kind) {
  return change_kind(context, kind, is_on,
                     [&](const Cupti& cupti) { return (cupti.*function)(context, kind); });
}

// Hardware counters replay kernels, and do not go with tracing.
template <auto function, bool is_on>
CUptiResult change_counting(void* parameters) {
  const Visit visit;
  visit.host.lend();
  const CUptiResult result = (visit.cupti.*function)(parameters);
  visit.guest.is_counting = is_on && result == CUPTI_SUCCESS;
  return result;
}

// Only the guest's part is torn down, as CUPTI itself does where it has several subscribers.
CUptiResult finalize() {
  const Visit visit;
  const bool is_in_use = visit.host.subscription().form() != Form::none;
  if (visit.guest.shares_handle) unsubscribe(visit.host.subscription().handle());
  for (const auto& [context, kind] : std::exchange(visit.guest.kinds, {})) {
    context == nullptr ? visit.cupti.ActivityDisable(kind)
                       : visit.cupti.ActivityDisableContext(context, kind);
  }
  if (visit.guest.buffers > 0) visit.cupti.ActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  visit.guest.clock = nullptr;
  visit.guest.is_counting = false;
  if (is_in_use) return CUPTI_SUCCESS;
  visit.guest.subscribers = 0;
  return visit.cupti.Finalize();
}

}  // namespace

bool admit_guests(const Cupti& cupti) {
  using R = capture::Redirection;
  return capture::redirect(std::array{
      R(cupti.Subscribe, subscribe),
      R(cupti.sharing.subscribe, subscribe_v2),
      R(cupti.EnableCallback, enable_callback),
      R(cupti.EnableDomain, enable_domain),
      R(cupti.EnableAllDomains, enable_all_domains),
      R(cupti.Unsubscribe, unsubscribe),
      R(cupti.ActivityRegisterCallbacks, register_buffers),
      R(cupti.ActivityRegisterTimestampCallback, register_clock),
      R(cupti.GetTimestamp, read_clock),
      R(cupti.ActivitySetAttribute, set_attribute),
      R(cupti.ActivityEnable, change_for_all<&Cupti::ActivityEnable, true>),
      R(cupti.ActivityEnableAndDump, change_for_all<&Cupti::ActivityEnableAndDump, true>),
      R(cupti.ActivityDisable, change_for_all<&Cupti::ActivityDisable, false>),
      R(cupti.ActivityEnableContext, change_for_one<&Cupti::ActivityEnableContext, true>),
      R(cupti.ActivityDisableContext, change_for_one<&Cupti::ActivityDisableContext, false>),
      R(cupti.begin_counting, change_counting<&Cupti::begin_counting, true>),
      R(cupti.end_counting, change_counting<&Cupti::end_counting, false>),
      R(cupti.Finalize, finalize),
  });
}

// A clock cannot be taken back, so a guest that has none gets one like CUPTI's own.
void hand_records_to(const Guest& guest, const Cupti& cupti) {
  cupti.ActivityRegisterTimestampCallback(guest.clock != nullptr ? guest.clock
                                                                 : clock::wall_now_ns);
  if (guest.give != nullptr) cupti.ActivityRegisterCallbacks(give_buffer, take_buffer);
}

}  // namespace skein::cuda
