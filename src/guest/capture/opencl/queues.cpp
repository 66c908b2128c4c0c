// Turns profiling on for every queue, and hides from the program that it did.
#include <cstring>

#include "capture/opencl/collector.hpp"

namespace skein::opencl {
namespace {

constexpr cl_command_queue_properties profiling = CL_QUEUE_PROFILING_ENABLE;

// Spares a program that profiles by itself any look-up.
std::atomic<bool> is_any_forced = false;

cl_command_queue adopt(cl_command_queue handle, bool is_forced,
                       std::vector<cl_queue_properties> asked_for = {}) {
  if (handle == nullptr) return nullptr;
  guarded([&] {
    const std::shared_ptr<Queue> queue = devices().add_queue(handle);
    queue->asked_for = std::move(asked_for);
    queue->is_forced = is_forced;
    if (is_forced) is_any_forced = true;
  });
  return handle;
}

std::shared_ptr<Queue> if_forced(cl_command_queue handle) {
  std::shared_ptr<Queue> queue = devices().find_queue(handle);
  return queue && queue->is_forced ? queue : nullptr;
}

cl_command_queue CL_API_CALL create(cl_context context, cl_device_id device,
                                    cl_command_queue_properties properties, cl_int* error) {
  SKEIN_ZONE("clCreateCommandQueue");
  return adopt(next.clCreateCommandQueue(context, device, properties | profiling, error),
               (properties & profiling) == 0);
}

cl_command_queue CL_API_CALL create_from_list(cl_context context, cl_device_id device,
                                              const cl_queue_properties* list, cl_int* error) {
  SKEIN_ZONE("clCreateCommandQueueWithProperties");
  std::vector<cl_queue_properties> asked_for;
  std::vector<cl_queue_properties> changed;
  cl_command_queue_properties bits = 0;
  const bool is_copied = guarded([&] {
    for (const auto* pair = list; pair != nullptr && *pair != 0; pair += 2) {
      asked_for.insert(asked_for.end(), pair, pair + 2);
      if (pair[0] == CL_QUEUE_PROPERTIES) {
        bits = pair[1];
      } else {
        changed.insert(changed.end(), pair, pair + 2);
      }
    }
    if (list != nullptr) asked_for.push_back(0);
    changed.insert(changed.end(), {CL_QUEUE_PROPERTIES, bits | profiling, 0});
  });
  // The host sends nothing to a queue that is on the device.
  const bool is_forced = is_copied && (bits & (profiling | CL_QUEUE_ON_DEVICE)) == 0;
  return adopt(next.clCreateCommandQueueWithProperties(context, device,
                                                       is_forced ? changed.data() : list, error),
               is_forced, std::move(asked_for));
}

// Of OpenCL 1.0.
cl_int CL_API_CALL set_property(cl_command_queue handle, cl_command_queue_properties properties,
                                cl_bool enable, cl_command_queue_properties* before) {
  const cl_int result =
      next.clSetCommandQueueProperty(handle, properties & ~profiling, enable, before);
  const std::shared_ptr<Queue> queue = devices().find_queue(handle);
  if (result != CL_SUCCESS || !queue) return result;
  if (before != nullptr && queue->is_forced) *before &= ~profiling;
  if ((properties & profiling) != 0) queue->is_forced = enable == CL_FALSE;
  is_any_forced = true;
  return result;
}

cl_int CL_API_CALL get_queue_info(cl_command_queue handle, cl_command_queue_info key, size_t room,
                                  void* value, size_t* size) {
  if (key == CL_QUEUE_REFERENCE_COUNT) collector().catch_up();
  const std::shared_ptr<Queue> queue = if_forced(handle);
  size_t drivers_size = 0;
  if (queue && key == CL_QUEUE_PROPERTIES_ARRAY &&
      next.clGetCommandQueueInfo(handle, key, 0, nullptr, &drivers_size) == CL_SUCCESS) {
    const size_t bytes = queue->asked_for.size() * sizeof(cl_queue_properties);
    if (value != nullptr && room < bytes) return CL_INVALID_VALUE;
    if (value != nullptr && bytes != 0) std::memcpy(value, queue->asked_for.data(), bytes);
    if (size != nullptr) *size = bytes;
    return CL_SUCCESS;
  }
  const cl_int result = next.clGetCommandQueueInfo(handle, key, room, value, size);
  if (queue && key == CL_QUEUE_PROPERTIES && result == CL_SUCCESS && value != nullptr) {
    *static_cast<cl_command_queue_properties*>(value) &= ~profiling;
  }
  return result;
}

cl_int CL_API_CALL get_times(cl_event event, cl_profiling_info key, size_t room, void* value,
                             size_t* size) {
  if (is_any_forced &&
      if_forced(info_of<cl_command_queue>(next.clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE))) {
    return CL_PROFILING_INFO_NOT_AVAILABLE;
  }
  return next.clGetEventProfilingInfo(event, key, room, value, size);
}

// The collector cannot let go of the event while it waits for its turn here.
cl_int CL_API_CALL get_event_info(cl_event event, cl_event_info key, size_t room, void* value,
                                  size_t* size) {
  const bool is_held = key == CL_EVENT_REFERENCE_COUNT && collector().catch_up(event);
  const cl_int result = next.clGetEventInfo(event, key, room, value, size);
  if (is_held && result == CL_SUCCESS && value != nullptr) {
    auto& count = *static_cast<cl_uint*>(value);
    count = std::max(count - 1, 1U);
  }
  return result;
}

cl_int CL_API_CALL get_context_info(cl_context context, cl_context_info key, size_t room,
                                    void* value, size_t* size) {
  if (key == CL_CONTEXT_REFERENCE_COUNT) collector().catch_up();
  return next.clGetContextInfo(context, key, room, value, size);
}

// Events keep their queue and context alive. These are to go when the program lets go of them, and
// on its thread.
template <class Call, class Object>
cl_int CL_API_CALL release(Object object) {
  collector().catch_up();
  return (next.*Call::member)(object);
}

}  // namespace

void install_queue_hooks(cl_icd_dispatch& table) {
  using ReleaseQueue = SKEIN_CL_CALL(clReleaseCommandQueue);
  using ReleaseContext = SKEIN_CL_CALL(clReleaseContext);
  install<SKEIN_CL_CALL(clCreateCommandQueue)>(table, create);
  install<SKEIN_CL_CALL(clCreateCommandQueueWithProperties)>(table, create_from_list);
  install<SKEIN_CL_CALL(clSetCommandQueueProperty)>(table, set_property);
  install<SKEIN_CL_CALL(clGetCommandQueueInfo)>(table, get_queue_info);
  install<SKEIN_CL_CALL(clGetEventProfilingInfo)>(table, get_times);
  install<SKEIN_CL_CALL(clGetEventInfo)>(table, get_event_info);
  install<SKEIN_CL_CALL(clGetContextInfo)>(table, get_context_info);
  install<ReleaseQueue>(table, release<ReleaseQueue>);
  install<ReleaseContext>(table, release<ReleaseContext>);
}

}  // namespace skein::opencl
