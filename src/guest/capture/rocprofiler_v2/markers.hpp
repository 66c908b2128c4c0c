// Pairs the points that rocprofiler v2 gives for ROCTx into ranges.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "capture/rocprofiler_v2/records.hpp"
#include "formats/intake.hpp"

namespace skein::plugin {

class Markers {
 public:
  explicit Markers(Intake& intake) : intake_(intake) {}

  void add(const TracerRecord& record, Key thread);
  // Ranges that are still open are unfinished, and last until `end`.
  void finish(Nanos end);

 private:
  struct Open {
    EventId id;
    Key thread;
    Nanos start;
    std::string name;
  };

  static AsyncZone closed(const Open& range, Nanos end, bool unfinished);

  Intake& intake_;
  std::map<Key, std::vector<Open>> pushed_;
  std::map<uint64_t, Open> started_;
};

}  // namespace skein::plugin
