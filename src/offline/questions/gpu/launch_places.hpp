// Where in the program a GPU operation comes from.
#pragma once

#include <map>
#include <unordered_map>

#include "questions/shared/history.hpp"

namespace skein::questions {

class LaunchPlaces {
 public:
  // For one name of an operation. By place and magnitude of duration, that place with the line that
  // the last such operation had.
  using LastLines = std::map<std::pair<uint32_t, int>, uint32_t>;

  LaunchPlaces(const Catalog& catalog, History& history) : catalog_(catalog), history_(history) {}

  struct Found {
    uint32_t certain;
    // Only some launches have a stack, and they are drawn at random. So the line of the last one
    // with this name, place and about this duration gives true shares of time over many operations,
    // though it may be wrong for this one.
    uint32_t likely;
  };
  // A node of a graph is where it was captured, inside wherever the graph was launched.
  Found of(const GpuOp& op, LastLines& last_lines);
  [[nodiscard]] bool has_estimated() const { return has_estimated_; }

 private:
  uint32_t line_of(StackId stack);

  const Catalog& catalog_;
  History& history_;
  std::unordered_map<StackId, uint32_t> lines_;
  bool has_estimated_ = false;
};

}  // namespace skein::questions
