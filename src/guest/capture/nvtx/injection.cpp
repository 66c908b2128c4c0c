// Fills in the function tables of NVTX. Each library that uses NVTX has tables of its own, and
// calls the entry point for them.
#include <nvtx3/nvToolsExt.h>

#include <cstddef>

#include "capture/common/arguments.hpp"
#include "capture/common/guard.hpp"
#include "capture/markers/ranges.hpp"
#include "capture/nvtx/cuda_source.hpp"
#include "capture/nvtx/state.hpp"

namespace skein::nvtx {
namespace {

using capture::Arguments;
using capture::guarded;

void add_payload(Arguments& arguments, const nvtxEventAttributes_t& event) {
  constexpr const char* key = "payload";
  switch (event.payloadType) {
    case NVTX_PAYLOAD_TYPE_UNSIGNED_INT64:
      return void(arguments.add(key, event.payload.ullValue));
    case NVTX_PAYLOAD_TYPE_INT64:
      return void(arguments.add(key, event.payload.llValue));
    case NVTX_PAYLOAD_TYPE_DOUBLE:
      return void(arguments.add(key, event.payload.dValue));
    case NVTX_PAYLOAD_TYPE_UNSIGNED_INT32:
      return void(arguments.add(key, event.payload.uiValue));
    case NVTX_PAYLOAD_TYPE_INT32:
      return void(arguments.add(key, event.payload.iValue));
    case NVTX_PAYLOAD_TYPE_FLOAT:
      return void(arguments.add(key, event.payload.fValue));
    default:
      return;
  }
}

// The forms in which an event comes. Each calls record(name, arguments).

template <class Char>
void unpack(const Domain& /*domain*/, const Char* text, auto&& record) {
  record(utf8(text), nullptr);
}

void unpack(const Domain& domain, const nvtxEventAttributes_t* event, auto&& record) {
  if (event == nullptr) return record("", nullptr);
  Arguments arguments;
  if (event->category != 0) {
    const std::string* name = names().category_name(domain, event->category);
    name != nullptr ? arguments.add("category", *name) : arguments.add("category", event->category);
  }
  add_payload(arguments, *event);
  std::string_view payloads_name;
  if (constexpr uint32_t structured = 0xdfbd'0009;
      static_cast<uint32_t>(event->payloadType) == structured && event->payload.ullValue != 0) {
    const std::span payloads(reinterpret_cast<const Payload*>(event->payload.ullValue),
                             static_cast<size_t>(event->reserved0));
    payloads_name = schemas().read(domain, payloads, arguments);
  }

  const nvtxMessageValue_t& message = event->message;
  if (event->messageType == NVTX_MESSAGE_TYPE_ASCII) {
    record(utf8(message.ascii), arguments.data());
  } else if (event->messageType == NVTX_MESSAGE_TYPE_UNICODE) {
    record(utf8(message.unicode), arguments.data());
  } else if (event->messageType == NVTX_MESSAGE_TYPE_REGISTERED && message.registered != nullptr) {
    record(*reinterpret_cast<const std::string*>(message.registered), arguments.data());
  } else {
    record(payloads_name, arguments.data());
  }
}

// Calls record(site, name, arguments).
void with_event(nvtxDomainHandle_t handle, const auto* event, auto&& record) {
  guarded([&] {
    skein_source_reached(live::SourceId::nvtx, live::SourceStage::delivering);
    names().take_thread_name();
    Domain& domain = domain_of(handle);
    unpack(domain, event,
           [&](std::string_view name, const skein_arg* args) { record(domain.site, name, args); });
  });
}

template <class Event>
void mark(nvtxDomainHandle_t domain, const Event* event) {
  with_event(domain, event, [](skein_site& site, std::string_view name, const skein_arg* args) {
    skein_mark(&site, skein_text_of(name), args);
  });
}

template <class Event>
int push(nvtxDomainHandle_t domain, const Event* event) {
  int depth = 0;
  with_event(domain, event, [&](skein_site& site, std::string_view name, const skein_arg* args) {
    depth = markers::push(site, name, args);
    if (domain_of(domain).category == nccl::category) nccl::begin(name, args);
  });
  return depth;
}

int pop(nvtxDomainHandle_t domain) {
  return pop_range(domain_of(domain), nullptr);
}

template <class Event>
nvtxRangeId_t start(nvtxDomainHandle_t domain, const Event* event) {
  nvtxRangeId_t id = 0;
  with_event(domain, event, [&](auto&&... parts) { id = markers::start(parts...); });
  return id;
}

void end(nvtxDomainHandle_t /*domain*/, nvtxRangeId_t id) {
  markers::stop(id);
}

template <class Char>
void name_category(nvtxDomainHandle_t domain, uint32_t number, const Char* name) {
  guarded([&] { names().name_category(domain_of(domain), number, utf8(name)); });
}

template <class Char>
void name_thread(uint32_t tid, const Char* name) {
  guarded([&] { names().name_thread(tid, utf8(name)); });
}

template <class Char>
void name_stream(void* stream, const Char* name) {
  guarded([&] {
    if (auto* tell = of_cuda_source<decltype(skein_cuda_name_stream)>("skein_cuda_name_stream"))
      tell(stream, std::string(utf8(name)).c_str());
  });
}

template <class Char>
nvtxStringHandle_t register_string(nvtxDomainHandle_t /*domain*/, const Char* text) {
  const std::string* kept = nullptr;
  guarded([&] { kept = &names().keep(utf8(text)); });
  return reinterpret_cast<nvtxStringHandle_t>(const_cast<std::string*>(kept));
}

template <class Char>
nvtxDomainHandle_t create_domain(const Char* name) {
  Domain* domain = nullptr;
  guarded([&] { domain = &names().domain_named(utf8(name)); });
  return reinterpret_cast<nvtxDomainHandle_t>(domain);
}

template <auto function>
struct InDefaultDomain;
template <class Result, class... Args, Result (*function)(nvtxDomainHandle_t, Args...)>
struct InDefaultDomain<function> {
  static Result call(Args... args) { return function(nullptr, args...); }
};

// NVTX makes whatever is left unset do nothing.
class Table {
 public:
  Table(const NvtxExportTableCallbacks& callbacks, NvtxCallbackModule module) {
    if (callbacks.GetModuleFunctionTable(module, &slots_, &last_) == 0) slots_ = nullptr;
  }

  // `Expected` is NVTX's own type for that slot.
  template <class Expected>
  void set(unsigned id, Expected function) {
    if (slots_ == nullptr || id > last_ || slots_[id] == nullptr) return;
    *slots_[id] = reinterpret_cast<NvtxFunctionPointer>(function);
  }

 private:
  NvtxFunctionTable slots_ = nullptr;
  unsigned last_ = 0;
};

#define SKEIN_SET(module, name, function) \
  table.set<nvtx##name##_impl_fntype>(NVTX_CBID_##module##_##name, function)
#define SKEIN_SET_DEFAULT(name, function) SKEIN_SET(CORE, name, InDefaultDomain<function>::call)

using Attributes = nvtxEventAttributes_t;

void fill_core(Table table) {
  SKEIN_SET_DEFAULT(MarkEx, &mark<Attributes>);
  SKEIN_SET_DEFAULT(MarkA, &mark<char>);
  SKEIN_SET_DEFAULT(MarkW, &mark<wchar_t>);
  SKEIN_SET_DEFAULT(RangeStartEx, &start<Attributes>);
  SKEIN_SET_DEFAULT(RangeStartA, &start<char>);
  SKEIN_SET_DEFAULT(RangeStartW, &start<wchar_t>);
  SKEIN_SET_DEFAULT(RangeEnd, &end);
  SKEIN_SET_DEFAULT(RangePushEx, &push<Attributes>);
  SKEIN_SET_DEFAULT(RangePushA, &push<char>);
  SKEIN_SET_DEFAULT(RangePushW, &push<wchar_t>);
  SKEIN_SET_DEFAULT(RangePop, &pop);
  SKEIN_SET_DEFAULT(NameCategoryA, &name_category<char>);
  SKEIN_SET_DEFAULT(NameCategoryW, &name_category<wchar_t>);
  SKEIN_SET(CORE, NameOsThreadA, name_thread);
  SKEIN_SET(CORE, NameOsThreadW, name_thread);
}

void fill_domains(Table table) {
  SKEIN_SET(CORE2, DomainMarkEx, mark);
  SKEIN_SET(CORE2, DomainRangeStartEx, start);
  SKEIN_SET(CORE2, DomainRangeEnd, end);
  SKEIN_SET(CORE2, DomainRangePushEx, push);
  SKEIN_SET(CORE2, DomainRangePop, pop);
  SKEIN_SET(CORE2, DomainNameCategoryA, name_category);
  SKEIN_SET(CORE2, DomainNameCategoryW, name_category);
  SKEIN_SET(CORE2, DomainRegisterStringA, register_string);
  SKEIN_SET(CORE2, DomainRegisterStringW, register_string);
  SKEIN_SET(CORE2, DomainCreateA, create_domain);
  SKEIN_SET(CORE2, DomainCreateW, create_domain);
}

void fill_streams(Table driver, Table runtime) {
  driver.set<nvtxNameCuStreamA_fakeimpl_fntype>(NVTX_CBID_CUDA_NameCuStreamA, name_stream);
  driver.set<nvtxNameCuStreamW_fakeimpl_fntype>(NVTX_CBID_CUDA_NameCuStreamW, name_stream);
  runtime.set<nvtxNameCudaStreamA_fakeimpl_fntype>(NVTX_CBID_CUDART_NameCudaStreamA, name_stream);
  runtime.set<nvtxNameCudaStreamW_fakeimpl_fntype>(NVTX_CBID_CUDART_NameCudaStreamW, name_stream);
}

}  // namespace
}  // namespace skein::nvtx

// NOLINTNEXTLINE(readability-identifier-naming): NVIDIA's name
extern "C" SKEIN_API int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_table) {
  using namespace skein;
  const auto* callbacks =
      static_cast<const NvtxExportTableCallbacks*>(get_table(NVTX_ETID_CALLBACKS));
  if (callbacks == nullptr || !capture::guarded(nvtx::names)) return 0;
  nvtx::fill_core({*callbacks, NVTX_CB_MODULE_CORE});
  nvtx::fill_domains({*callbacks, NVTX_CB_MODULE_CORE2});
  nvtx::fill_streams({*callbacks, NVTX_CB_MODULE_CUDA}, {*callbacks, NVTX_CB_MODULE_CUDART});
  skein_source_reached(live::SourceId::nvtx, live::SourceStage::loaded);
  return 1;
}
