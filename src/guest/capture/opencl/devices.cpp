#include "capture/opencl/devices.hpp"

#include <array>

#include "capture/common/hash.hpp"

namespace skein::opencl {
namespace {

// Without a UUID, its place among the platform's devices tells two of one model apart.
uint64_t identity_of(cl_device_id id, const std::string& name) {
  constexpr cl_device_info device_uuid = 0x106A;  // of cl_khr_device_uuid
  capture::Hash hash;
  hash.add(name.data(), name.size());
  const auto uuid = info_of<std::array<cl_uchar, 16>>(next.clGetDeviceInfo, id, device_uuid);
  hash.add(uuid.data(), uuid.size());
  if (uuid == decltype(uuid){}) {
    std::array<cl_device_id, 64> all{};
    next.clGetDeviceIDs(info_of<cl_platform_id>(next.clGetDeviceInfo, id, CL_DEVICE_PLATFORM),
                        CL_DEVICE_TYPE_ALL, all.size(), all.data(), nullptr);
    hash.add(std::ranges::find(all, id) - all.begin());
  }
  return hash.value();
}

uint64_t new_queue_number() {
  static std::atomic<uint64_t> count = 0;
  return ++count;
}

}  // namespace

// Event times are nanoseconds, on a clock of the driver's choice.
Device::Device(cl_device_id id)
    : name(text_of(next.clGetDeviceInfo, id, CL_DEVICE_NAME)),
      pool(name + ", buffers"),
      source{"OpenCL", name.c_str(), identity_of(id, name)},
      alignment(source, clock::DeviceClock(1, 64)) {}

Queue::Queue(cl_command_queue handle, Device& own_device)
    : device(own_device),
      is_out_of_order((info_of<cl_command_queue_properties>(next.clGetCommandQueueInfo, handle,
                                                            CL_QUEUE_PROPERTIES) &
                       CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0),
      number(new_queue_number()),
      name((is_out_of_order ? "out-of-order queue " : "queue ") + std::to_string(number)),
      source{device.source, name.c_str(), number} {}

Device& Devices::device(cl_device_id id) {
  const std::scoped_lock lock(mutex_);
  return devices_.try_emplace(id, id).first->second;
}

std::shared_ptr<Queue> Devices::add_queue(cl_command_queue handle) {
  auto queue = std::make_shared<Queue>(
      handle, device(info_of<cl_device_id>(next.clGetCommandQueueInfo, handle, CL_QUEUE_DEVICE)));
  const std::scoped_lock lock(mutex_);
  return queues_[handle] = std::move(queue);
}

std::shared_ptr<Queue> Devices::find_queue(cl_command_queue handle) {
  const std::scoped_lock lock(mutex_);
  const auto found = queues_.find(handle);
  return found == queues_.end() ? nullptr : found->second;
}

}  // namespace skein::opencl
