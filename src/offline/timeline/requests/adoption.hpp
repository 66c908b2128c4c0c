// Finds the parents that a program has named by their number alone.
#pragma once

#include <functional>

#include "model/requests.hpp"
#include "model/row_codec.hpp"
#include "timeline/requests/sorted.hpp"

namespace skein::timeline {

class Adoption {
 public:
  // Call it for every request. True if that one has yet to find its parent.
  bool holds_back(Key process, const Request& request);
  // Those that were held back, whether their parent was found or not.
  void drain(const std::function<void(const Request&)>& receive);

 private:
  struct Parent {
    SortKey name;  // process and number
    EventId id;
    uint64_t trace_high;
    uint64_t trace_low;
    uint64_t span;
  };

  Sorted<Parent> parents_;
  SpillSort orphans_{size_t{2} << 20};
  RowWriter row_;
};

}  // namespace skein::timeline
