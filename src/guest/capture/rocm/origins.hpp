// What a call knows of its GPU work and the SDK's records do not: the stream, and the collective.
#pragma once

#include <array>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>

namespace skein::rocm {

// Equal in all of its ranks.
using CommunicatorName = std::array<char, 9>;

// What one kernel of RCCL does.
struct Collective {
  const char* name;
  uint64_t bytes;         // 0 if unknown, as are
  int32_t ranks;          // the ranks
  int32_t rank;           // of this process, if they are known
  CommunicatorName comm;  // empty if unknown
};

// Thread-safe, and never destroyed.
class Origins {
 public:
  // Counted from 1, which is HIP's default stream; 0 is unknown.
  using Stream = uint32_t;

  struct Origin {
    Stream stream = 0;
    std::string stream_name;
    std::optional<Collective> collective;
  };

  // On a thread that uses it. With `is_per_thread`, null is that thread's own stream.
  Stream stream_of(uint64_t handle, bool is_per_thread = false);
  [[nodiscard]] std::string name_of(Stream stream) const;
  void name_stream(uint64_t handle, const char* name);
  void forget_stream(uint64_t handle);

  void note(uint64_t correlation, Stream stream, const std::optional<Collective>& collective);
  // Nothing is known of a call that lies a million calls back.
  [[nodiscard]] Origin of(uint64_t correlation) const;

  // Around a fork.
  void lock() { mutex_.lock(); }
  void unlock() { mutex_.unlock(); }

 private:
  struct Call {
    uint64_t correlation;
    Stream stream;
    uint32_t collective;  // its number, or 0
  };
  struct Numbered {
    uint32_t number;
    Collective collective;
  };
  static constexpr size_t max_calls = size_t{1} << 20;
  static constexpr size_t max_collectives = size_t{1} << 16;

  mutable std::mutex mutex_;
  // Zeroed by the kernel, as their pages are first touched.
  Call* calls_ = static_cast<Call*>(std::calloc(max_calls, sizeof(Call)));
  Numbered* collectives_ = static_cast<Numbered*>(std::calloc(max_collectives, sizeof(Numbered)));
  uint32_t last_collective_ = 0;
  std::unordered_map<uint64_t, Stream> streams_;
  Stream last_stream_ = 1;
  std::map<Stream, std::string> names_;
};

}  // namespace skein::rocm
