// What the layer knows of the program's devices and queues.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "capture/common/alignment.hpp"
#include "capture/opencl/hooks.hpp"

namespace skein::opencl {

struct Device {
  explicit Device(cl_device_id id);

  const std::string name;
  const std::string pool;
  const source::Device source;
  capture::Alignment alignment;
};

struct Queue {
  Queue(cl_command_queue handle, Device& own_device);

  Device& device;
  const bool is_out_of_order;
  const uint64_t number;
  const std::string name;
  const source::Queue source;

  // Profiling is on for the layer alone, and the program is to see none of it.
  std::atomic<bool> is_forced = false;
  std::vector<cl_queue_properties> asked_for;  // if so, and it was made from a list
};

// Thread-safe.
class Devices {
 public:
  // Devices last as long as the process.
  Device& device(cl_device_id id);

  // A queue is known until another gets its handle, since its events may outlive it.
  std::shared_ptr<Queue> add_queue(cl_command_queue handle);
  // Null if unknown.
  std::shared_ptr<Queue> find_queue(cl_command_queue handle);

 private:
  std::mutex mutex_;
  std::map<cl_device_id, Device> devices_;
  std::unordered_map<cl_command_queue, std::shared_ptr<Queue>> queues_;
};

inline Devices& devices() {
  return capture::lasting<Devices>();
}

}  // namespace skein::opencl
