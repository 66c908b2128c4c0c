// The kernel's records about some threads and all that they start, on one processor.
#pragma once

#include <linux/perf_event.h>

#include <memory>
#include <string>
#include <vector>

#include "base/file.hpp"
#include "collector/options.hpp"

namespace skein::collector {

// A sample has the thread, the time, the registers of unwind::Registers and those that a callee has
// to keep, and the stack. Every other record ends in the thread and the time.
class PerfRing {
 public:
  // One for each processor. With no threads, they are for this thread's future children, from their
  // exec on. Throws an Error that says which setting stands in the way.
  static std::vector<PerfRing> open_all(const SampleOptions& options,
                                        std::span<const int64_t> tids);

  // It is readable after each sample.
  [[nodiscard]] int descriptor() const { return event_.descriptor(); }
  [[nodiscard]] size_t size() const { return data_.size(); }

  struct RecordAt {
    Nanos time;
    PerfRing* ring;
    uint64_t offset;
  };
  // Appends those that are new and earlier than that.
  void find_records(Nanos before, std::vector<RecordAt>& places);
  // With its header. It lasts until the next call.
  std::string_view record_at(uint64_t offset);
  // Hands the room of those that were found back to the kernel.
  void release();

 private:
  struct Unmap {
    size_t size;
    void operator()(perf_event_mmap_page* page) const;
  };

  // Each returns errno.
  static int open_each(perf_event_attr attributes, std::span<const int64_t> tids, size_t size,
                       std::vector<PerfRing>& rings);
  int open(perf_event_attr& attributes, int64_t tid, int processor, size_t size);
  // Of eight bytes, so that it cannot wrap around.
  template <class Word>
  [[nodiscard]] Word word_at(uint64_t offset) const;

  File event_;
  std::vector<File> other_events_;  // they write to the same ring
  std::unique_ptr<perf_event_mmap_page, Unmap> page_{nullptr, Unmap{0}};
  std::string_view data_;
  uint64_t found_until_ = 0;
  std::string unwrapped_;
};

}  // namespace skein::collector
