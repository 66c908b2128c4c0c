// PyTorch reports memory to a single listener, which is its own profiler's place. So the calls on
// the way there are redirected.
#include "capture/pytorch/tensors.hpp"

#include <skein/skein.hpp>

#include <array>
#include <atomic>
#include <charconv>

#include "capture/common/libraries.hpp"
#include "capture/common/redirect.hpp"

namespace skein::pytorch {
namespace {

// c10::Device
struct Device {
  int8_t type;
  int8_t index;
};
constexpr int8_t cpu_type = 0;

constinit struct {
  void* (*allocate)(size_t bytes);
  void (*free)(void* block);
  // Devices' allocators call it whether or not a profiler runs. A free has negative bytes.
  void (*report)(void* block, int64_t bytes, size_t allocated, size_t reserved, Device device);
} c10{};

constinit std::atomic<bool> records_tensors = false;
constinit std::atomic<bool> has_seen_tensor = false;
constinit skein_site cpu_pool = {"tensors on CPU", "tensors"};
constinit skein_site device_pool = {"", "tensors"};

// PyTorch's exception for a lack of memory passes through it.
void* allocate_tensor(size_t bytes) {
  void* block = c10.allocate(bytes);
  if (!records_tensors) {
    has_seen_tensor = true;
  } else if (block != nullptr) {
    skein_alloc(&cpu_pool, {}, reinterpret_cast<uintptr_t>(block), bytes);
  }
  return block;
}

void free_tensor(void* block) {
  if (records_tensors && block != nullptr)
    skein_free(&cpu_pool, {}, reinterpret_cast<uintptr_t>(block));
  c10.free(block);
}

void record_on_device(uintptr_t address, int64_t bytes, Device device) {
  constexpr std::string_view start = "tensors on GPU ";
  std::array<char, start.size() + 4> name{};
  char* const number = name.data() + start.copy(name.data(), start.size());
  const char* end = std::to_chars(number, name.data() + name.size(), int{device.index}).ptr;
  const skein_text pool = {name.data(), static_cast<size_t>(end - name.data())};
  if (bytes > 0) skein_alloc(&device_pool, pool, address, bytes);
  if (bytes < 0) skein_free(&device_pool, pool, address);
}

void report_tensor(void* block, int64_t bytes, size_t allocated, size_t reserved, Device device) {
  if (records_tensors && device.type != cpu_type)
    record_on_device(reinterpret_cast<uintptr_t>(block), bytes, device);
  c10.report(block, bytes, allocated, reserved, device);
}

}  // namespace

bool observe_tensors(void* library, const std::function<void()>& exercise) {
  capture::Lookup lookup(library);
  lookup(c10.allocate, "_ZN3c109alloc_cpuEm");
  lookup(c10.free, "_ZN3c108free_cpuEPv");
  lookup(c10.report, "_ZN3c1027reportMemoryUsageToProfilerEPvlmmNS_6DeviceE");
  if (lookup.missing() != nullptr) return false;
  const std::array<capture::Redirection, 3> redirections = {
      {{c10.allocate, allocate_tensor}, {c10.free, free_tensor}, {c10.report, report_tensor}}};
  if (!capture::redirect(redirections)) return false;
  exercise();
  return records_tensors = has_seen_tensor.load();
}

}  // namespace skein::pytorch
