// Deals records that come in any order to stream files, in each of which time only advances.
#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <vector>

#include "base/spill_sort.hpp"
#include "formats/ctf/stream.hpp"

namespace skein::ctf {

// Each stream can reorder its last few records. One that is too late for all of them opens another,
// and past `max_open` it is sorted on disk, for one last file that each flush writes anew.
class Streams {
 public:
  static constexpr size_t max_open = 16;

  Streams(std::string folder, std::string prefix, Framing framing, size_t queue_size);

  void add(const Timed& record);
  void flush();
  // Faster, but then the files lag behind by more than a packet until a flush.
  void write_in_background() { worker_.emplace(); }

  // Writes the file PREFIX_NAME, which replaces an earlier one only when it is whole.
  void rewrite(std::string_view name, const std::function<void(Stream&)>& fill) const;
  // Those that an earlier writer with this prefix has left.
  void remove_old_files() const;

 private:
  class Reordered {
   public:
    Reordered(Stream stream, size_t capacity) : stream_(std::move(stream)), ring_(capacity + 1) {}

    [[nodiscard]] uint64_t earliest_time() const { return stream_.last_time(); }
    void add(const Timed& record);
    void flush();

   private:
    struct Waiting {
      uint64_t time = 0;
      uint64_t discarded = 0;
      std::string bytes;
    };

    Waiting& at(size_t place);
    void write_first();

    Stream stream_;
    std::vector<Waiting> ring_;  // in order of time, from `first_`
    size_t first_ = 0;
    size_t count_ = 0;
  };

  Reordered* stream_for(uint64_t time);

  std::string folder_;
  std::string prefix_;
  Framing framing_;
  size_t queue_size_;
  std::deque<Reordered> open_;
  Reordered* last_used_ = nullptr;
  SpillSort late_;
  uint64_t late_written_ = 0;
  std::optional<Worker> worker_;
};

}  // namespace skein::ctf
