// The buffers that CUPTI fills with records.
#pragma once

#include <array>
#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>

namespace skein::cuda {

// Thread-safe. They are kept for the next use, as a program may flush thousands of times a second.
class Buffers {
 public:
  // CUPTI zeroes each, and withholds it while one of its records is unfinished. This is about 600.
  static constexpr size_t size = size_t{128} << 10;

  Buffers();

  // Null makes CUPTI drop records and count them, but crashes it before 12.9. So some are set
  // aside, and with `insists` this waits a second for one to come back.
  uint8_t* take(bool insists);
  void give_back(uint8_t* buffer);
  [[nodiscard]] bool are_all_back() const { return taken_ == 0; }

 private:
  struct Buffer {
    Buffer* next;
    std::array<uint8_t, size> bytes;
  };

  std::mutex mutex_;
  std::condition_variable came_back_;
  Buffer* spare_ = nullptr;
  std::atomic<int> taken_ = 0;
};

}  // namespace skein::cuda
