// What the layer knows about objects of one type, for use from any thread.
#pragma once

#include <array>
#include <cstdint>
#include <mutex>
#include <unordered_map>
#include <utility>

namespace skein::vulkan {

// The lock covers the table and not the values. Those follow Vulkan's rules for their objects: the
// program neither changes nor destroys one that another of its threads is using.
template <class Handle, class Value>
class HandleMap {
 public:
  // Null if unknown; otherwise valid until the handle is erased.
  Value* find(Handle handle) const {
    Shard& shard = shard_of(handle);
    const std::scoped_lock lock(shard.mutex);
    const auto found = shard.values.find(handle);
    return found == shard.values.end() ? nullptr : &found->second;
  }

  // A copy, for values that may be replaced while in use. Value() if unknown.
  Value get(Handle handle) const {
    Shard& shard = shard_of(handle);
    const std::scoped_lock lock(shard.mutex);
    const auto found = shard.values.find(handle);
    return found == shard.values.end() ? Value() : found->second;
  }

  void set(Handle handle, Value value) {
    Shard& shard = shard_of(handle);
    const std::scoped_lock lock(shard.mutex);
    shard.values.insert_or_assign(handle, std::move(value));
  }

  void erase(Handle handle) {
    Shard& shard = shard_of(handle);
    const std::scoped_lock lock(shard.mutex);
    shard.values.erase(handle);
  }

 private:
  // Threads that record different command buffers rarely meet at one lock.
  struct alignas(64) Shard {
    std::mutex mutex;
    std::unordered_map<Handle, Value> values;
  };

  Shard& shard_of(Handle handle) const {
    return shards_[reinterpret_cast<uintptr_t>(handle) * 0x9e37'79b9'7f4a'7c15 >> 60];
  }

  mutable std::array<Shard, 16> shards_;
};

}  // namespace skein::vulkan
