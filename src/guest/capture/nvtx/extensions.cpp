// Fills in the function tables of NVTX's extensions. Each comes by itself, when a program first
// uses it.
#include <skein/skein.hpp>

#include "capture/markers/ranges.hpp"
#include "capture/nvtx/state.hpp"

namespace skein::nvtx {
namespace {

using capture::guarded;

// nvtxExtModuleSegment_t and nvtxExtModuleInfo_t, as far as they are used.
struct Segment {
  size_t id;
  size_t slot_count;
  intptr_t* slots;
};

struct Extension {
  uint16_t version;
  uint16_t size;
  uint16_t id;
  uint16_t compatibility;
  size_t segment_count;
  Segment* segments;
};

// Calls record(site, name, arguments).
void with_payloads(void* handle, const Payload* payloads, size_t count, auto&& record) {
  guarded([&] {
    skein_source_reached(live::SourceId::nvtx, live::SourceStage::delivering);
    names().take_thread_name();
    Domain& domain = domain_of(handle);
    capture::Arguments arguments;
    const std::string_view name =
        schemas().read(domain, {payloads, payloads != nullptr ? count : 0}, arguments);
    record(domain.site, name, arguments.data());
  });
}

uint64_t add_schema(void* domain, const SchemaAttributes* attributes) {
  uint64_t id = 0;
  if (attributes != nullptr) guarded([&] { id = schemas().add(domain_of(domain), *attributes); });
  return id;
}

uint64_t add_enumeration(void* domain, const EnumerationAttributes* attributes) {
  uint64_t id = 0;
  if (attributes != nullptr) guarded([&] { id = schemas().add(domain_of(domain), *attributes); });
  return id;
}

void mark_payload(void* domain, const Payload* payloads, size_t count) {
  with_payloads(domain, payloads, count,
                [](skein_site& site, std::string_view name, const skein_arg* args) {
                  skein_mark(&site, skein_text_of(name), args);
                });
}

int push_payload(void* domain, const Payload* payloads, size_t count) {
  int depth = 0;
  with_payloads(domain, payloads, count, [&](auto&&... parts) { depth = markers::push(parts...); });
  return depth;
}

uint64_t start_payload(void* domain, const Payload* payloads, size_t count) {
  uint64_t id = 0;
  with_payloads(domain, payloads, count, [&](auto&&... parts) { id = markers::start(parts...); });
  return id;
}

int pop_payload(void* domain, const Payload* payloads, size_t count) {
  int depth = -1;
  with_payloads(domain, payloads, count,
                [&](skein_site& /*site*/, std::string_view /*name*/, const skein_arg* args) {
                  depth = pop_range(domain_of(domain), args);
                });
  return depth;
}

void end_payload(void* /*domain*/, uint64_t id, const Payload* /*payloads*/, size_t count) {
  skein_source_finding("not_read", count, "The payloads of nvtxRangeEndPayload were left out.");
  markers::stop(id);
}

// It stands for functions that return nothing, and needs none of their arguments.
void skip_event() {
  skein_source_finding("skipped_events", 1,
                       "The program sampled NVTX counters, or submitted NVTX events with times of "
                       "their own. Those calls are counted here, and not recorded.");
}

// The numbers are NVTX3EXT_CBID_*. False if the extension is not known.
bool fill(const Extension& extension) {
  if (extension.segment_count == 0) return false;
  const std::span slots(extension.segments->slots, extension.segments->slot_count);
  const auto set = [&](size_t id, auto* function) {
    if (id < slots.size()) slots[id] = reinterpret_cast<intptr_t>(function);
  };
  constexpr uint16_t payloads = 2;
  constexpr uint16_t counters = 4;
  // NCCL brings the earlier of these along. It has the same structures, and fewer functions.
  const bool is_compatible = extension.compatibility == 0x0103 || extension.compatibility == 0x0104;
  if (extension.id == payloads && is_compatible) {
    set(0, add_schema);
    set(1, add_enumeration);
    set(2, mark_payload);
    set(3, push_payload);
    set(4, pop_payload);
    set(5, start_payload);
    set(6, end_payload);
    for (const size_t id : {16, 17}) set(id, skip_event);
    return true;
  }
  if (extension.id != counters) return false;
  for (const size_t id : {1, 2, 3, 4, 5}) set(id, skip_event);
  return true;
}

}  // namespace
}  // namespace skein::nvtx

// NOLINTNEXTLINE(readability-identifier-naming): NVIDIA's name
extern "C" SKEIN_API int InitializeInjectionNvtxExtension(const void* extension) {
  using namespace skein;
  if (!capture::guarded(nvtx::schemas)) return 0;
  if (!nvtx::fill(*static_cast<const nvtx::Extension*>(extension))) {
    skein_source_finding("not_read", 1,
                         "The program uses an extension of NVTX that Skein does not know, such as "
                         "that for memory. Its calls are left out.");
  }
  return 1;
}
