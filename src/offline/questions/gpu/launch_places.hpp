// Where in the program a GPU operation comes from.
#pragma once

#include <map>
#include <unordered_map>

#include "questions/shared/history.hpp"

namespace skein::questions {

class LaunchPlaces {
 public:
  // For one name of an operation: each place, and that place with the line that it last had there.
  using LastLines = std::map<uint32_t, uint32_t>;

  LaunchPlaces(const Catalog& catalog, History& history) : catalog_(catalog), history_(history) {}

  struct Found {
    uint32_t certain;
    // Only some launches have a stack, and they are drawn at random. So the line of the last one
    // like it gives true shares over many operations, though not always for this one.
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
