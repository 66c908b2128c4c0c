// Maps the times of Perfetto's clocks to that of the trace, by the snapshots that relate them.
#pragma once

#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "model/entities.hpp"

namespace skein::perfetto {

struct ClockReading {
  uint32_t id = 0;
  uint64_t time = 0;  // in its own unit
  uint64_t unit = 1;  // in nanoseconds
  bool is_incremental = false;

  // Such a clock is known only to one sequence.
  [[nodiscard]] bool is_private() const { return id >= 64 && id < 128; }
};

std::vector<ClockReading> readings_in(std::string_view snapshot);

// The clocks that all sequences share. All snapshots are added before the first conversion.
class Clocks {
 public:
  void add_snapshot(std::string_view snapshot);
  // Of another machine than the one that recorded, with which it has exchanged snapshots.
  void add_exchanges(std::string_view sync);
  // What to add to this machine's times: by the exchanges, or else by the two dates.
  [[nodiscard]] std::optional<Nanos> shift_to(const Clocks& host) const;

  // None if no snapshots relate the clock to the trace's.
  [[nodiscard]] std::optional<Nanos> to_trace(uint32_t clock, uint64_t time) const {
    return convert(clock, time, 3);
  }

 private:
  [[nodiscard]] std::optional<Nanos> convert(uint32_t clock, uint64_t time, int hops) const;

  uint32_t trace_clock_ = 6;
  // One instant since boot, here and on the host.
  std::optional<std::pair<uint64_t, uint64_t>> meeting_;
  // From one clock to another: by the time of the first, what to add.
  std::map<uint32_t, std::map<uint32_t, std::map<uint64_t, uint64_t>>> offsets_;
};

}  // namespace skein::perfetto
