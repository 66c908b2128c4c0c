// What the packets of one sequence rely on earlier ones for.
#pragma once

#include <array>
#include <unordered_map>

#include "base/arena.hpp"
#include "formats/perfetto/clocks.hpp"
#include "formats/protobuf.hpp"
#include "model/events.hpp"

namespace skein::perfetto {

class SequenceState {
 public:
  // False until a packet has cleared the state: what needs an earlier one cannot be read.
  bool is_valid = false;

  // The defaults.
  uint32_t clock = 0;
  uint64_t track = 0;
  std::vector<uint64_t> counter_tracks;
  std::vector<uint64_t> double_counter_tracks;
  bool has_own_samples = false;
  // Before there were tracks, a sequence was a thread, whose times were differences.
  Key thread_row = 0;
  uint64_t thread_microseconds = 0;
  // The sums of the counters that give differences, by track.
  std::unordered_map<uint64_t, Value> sums;
  // The interned stacks that have been read, by number.
  std::unordered_map<uint64_t, StackId> stacks;
  // The counters at the latest of Skein's samples. They run on when the state is cleared.
  std::array<uint64_t, 5> sample_counters{};

  void clear();
  void set_defaults(std::string_view defaults);
  void add_interned(std::string_view data);
  // Empty if the number is unknown.
  [[nodiscard]] std::string_view interned(uint32_t table, uint64_t number) const;
  [[nodiscard]] std::string_view text(uint32_t table, uint64_t number) const;

  void add_snapshot(std::string_view snapshot);
  // Call it once for each packet that has a time, in order.
  std::optional<Nanos> time_of(uint64_t timestamp, uint32_t own_clock, const Clocks& clocks);

  // A nested one becomes a text of JSON.
  Arg argument(std::string_view annotation, Arena& arena) const;

 private:
  struct PrivateClock {
    ClockReading last;
    uint32_t base = 0;    // a shared clock
    uint64_t offset = 0;  // to that, in nanoseconds
  };

  [[nodiscard]] std::string_view name_of(std::string_view annotation) const;
  Value value_of(std::string_view annotation, Arena& arena, uint64_t depth) const;

  std::unordered_map<uint64_t, std::string> interned_;  // by table and number
  std::unordered_map<uint32_t, PrivateClock> clocks_;
};

}  // namespace skein::perfetto
