// Finds when operations ran whose times cannot be true. A queue keeps its order, so each lies
// between those that were launched before and after it. That time is unknown, not idle.
#pragma once

#include <map>

#include "formats/import/launches.hpp"

namespace skein {

class Holes {
 public:
  // All of these come first.
  void add_missing(const Launches::Work& work);
  [[nodiscard]] bool empty() const { return by_launch_.empty(); }
  void add_neighbour(const Launches::Work& work);
  [[nodiscard]] std::vector<Gap> gaps() const;

 private:
  std::map<std::pair<Key, Nanos>, TimeRange> by_launch_;  // and first by queue
};

}  // namespace skein
