// Follows the events by which one stream waits for another, and keeps the names of streams.
//
// CUPTI has records for events too, but from 12.8 on they may put work of their own on the GPU.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "capture/cuda/cupti.hpp"

namespace skein::cuda {

// Thread-safe.
class Streams {
 public:
  enum class Call : uint8_t {
    none,
    records_event,
    waits_for_event,
    destroys_event,
    begins_capture,
    ends_capture,
  };
  static Call call_named(std::string_view name);

  // A stream, by the numbers that CUPTI's records have, at a time on the host.
  struct Point {
    uint32_t device = 0;
    uint32_t context = 0;
    uint32_t stream = 0;
    int64_t time_ns = 0;
  };
  struct Wait {
    Point waiter;
    Point awaited;
  };

  explicit Streams(const Cupti& cupti) : cupti_(cupti) {}

  // As an outermost call returns. With `is_per_thread`, the null stream is the thread's own.
  void note(Call kind, const CUpti_CallbackData& call, bool is_per_thread, bool has_failed);
  // Those since the last time.
  std::vector<Wait> take_waits();

  void set_name(CUstream stream, std::string name);
  // "stream 7", or "stream 7 (copies)".
  [[nodiscard]] std::string name_of(uint32_t stream) const;

 private:
  struct Recorded {
    std::optional<Point> point;
    bool is_captured;
  };

  std::optional<Point> point_on(CUstream stream, CUcontext context, bool is_per_thread) const;
  void note_wait(void* stream, void* event, const std::optional<Point>& point);

  const Cupti& cupti_;
  mutable std::mutex mutex_;
  std::unordered_map<void*, Recorded> events_;
  // In a capture, events only shape the graph.
  int captures_ = 0;
  std::set<void*> capturing_;
  std::vector<Wait> waits_;
  std::map<uint32_t, std::string> names_;
};

}  // namespace skein::cuda
