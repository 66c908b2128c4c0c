// Timeline formats nest whatever shares a row, so events that overlap need rows side by side.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/records.hpp"
#include "model/events.hpp"

namespace skein {

// Deals events to lanes on which nothing overlaps. Any order is safe; in order of start, the
// lanes are as few as can be.
class Lanes {
 public:
  // More rows than this are of no use to a reader, and memory must not grow with events.
  static constexpr uint32_t limit = 256;

  // The lowest free lane, or none if `limit` lanes are busy. No two events on a lane start
  // together, even empty ones, so a lane and a time tell which event an arrow means.
  std::optional<uint32_t> place(Nanos start, Nanos duration);

 private:
  std::vector<Nanos> free_from_;
};

// Remembers on which row each event was put, for arrows that arrive later.
class RowIndex {
 public:
  // Events must be added in order of start.
  void add(Nanos start, EventId id, uint64_t row) { entries_.add({start, id, row}); }
  [[nodiscard]] std::optional<uint64_t> find(Nanos start, EventId id) const;

 private:
  struct Entry {
    Nanos start = 0;
    EventId id = 0;
    uint64_t row = 0;
  };

  Records<Entry> entries_{256};
};

}  // namespace skein
