// Nested zones as the sequence of their begins and ends. Each time is then the distance from its
// neighbour, which is small, and a parent's duration costs nothing. See
// docs/internals/file-format.md.
#pragma once

#include <string>
#include <string_view>

#include "model/parcel.hpp"

namespace skein::store {

// Apart, because they compress differently.
struct ZoneStreams {
  std::string_view steps;     // a byte for each begin and end
  std::string_view delays;    // likewise: nanoseconds since the step before
  std::string_view overflow;  // varints for what a byte cannot hold
};

// A step between the first two is a plain begin, at the site with the index step - 1.
constexpr uint8_t plain_end_step = 0;
constexpr uint8_t long_end_step = 254;
constexpr uint8_t long_begin_step = 255;
constexpr uint8_t long_delay = 255;

// Times and ids are unsigned here, so that their differences wrap and never overflow.
class StepWriter {
 public:
  void clear();
  void begin_run();
  // Each takes what is known by then: id, site, start and began_earlier at the begin, and the rest
  // at the end.
  void begin(const Zone& zone);
  void end(const Zone& zone);
  void write_all(const Parcel& parcel);

  [[nodiscard]] ZoneStreams streams() const;
  [[nodiscard]] size_t step_count() const { return cursor_.count; }

  // For a loop that writes plain steps itself, between reserve() and commit().
  struct Cursor {
    size_t count = 0;
    uint64_t now = 0;
    EventId next_id = 0;
  };
  Cursor reserve(size_t steps);
  void commit(Cursor cursor) { cursor_ = cursor; }
  char* steps() { return steps_.data(); }
  char* delays() { return delays_.data(); }
  // In this order, for a begin or a delay that does not fit its byte.
  uint8_t describe_begin(uint32_t site, uint64_t id_jump, bool is_restated);
  uint8_t describe_delay(uint64_t delay);

 private:
  void put(uint8_t step, uint64_t time);

  std::string steps_;
  std::string delays_;
  std::string overflow_;
  Cursor cursor_;
  uint64_t last_args_ = 0;
};

// Fills in parcel.zones; its runs, sites and zone arguments must be there. Throws Malformed.
void decode_zones(const ZoneStreams& streams, Parcel& parcel);

}  // namespace skein::store
