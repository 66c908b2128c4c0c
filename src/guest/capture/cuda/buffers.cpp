#include "capture/cuda/buffers.hpp"

#include <cstddef>
#include <cstdlib>
#include <utility>

namespace skein::cuda {

// The kernel gives these their pages only once they are used.
Buffers::Buffers() {
  static std::array<Buffer, 32> set_aside;
  for (Buffer& buffer : set_aside) buffer.next = std::exchange(spare_, &buffer);
}

uint8_t* Buffers::take(bool insists) {
  std::unique_lock lock(mutex_);
  if (spare_ == nullptr) spare_ = static_cast<Buffer*>(std::calloc(1, sizeof(Buffer)));
  if (insists)
    came_back_.wait_for(lock, std::chrono::seconds(1), [&] { return spare_ != nullptr; });
  if (spare_ == nullptr) return nullptr;
  ++taken_;
  return std::exchange(spare_, spare_->next)->bytes.data();
}

void Buffers::give_back(uint8_t* buffer) {
  auto* whole = reinterpret_cast<Buffer*>(buffer - offsetof(Buffer, bytes));
  const std::scoped_lock lock(mutex_);
  whole->next = std::exchange(spare_, whole);
  --taken_;
  came_back_.notify_one();
}

}  // namespace skein::cuda
