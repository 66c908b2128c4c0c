// A question of the page, with the snapshot that is to answer it.
#pragma once

#include "view/session.hpp"

namespace skein::view {

struct Question {
  std::string name;
  std::map<std::string, std::string, std::less<>> parameters;
  std::string body;  // a query, or the ids of lanes
};

// Its functions throw an Error for a parameter that is missing or wrong.
struct Asking {
  const Question& question;
  Snapshot& trace;
  Snapshot* base = nullptr;
  bool is_for_export = false;
  const LaneFile& file = trace.file;

  [[nodiscard]] bool has(std::string_view name) const { return question.parameters.contains(name); }
  // Empty if it is missing.
  [[nodiscard]] std::string text(std::string_view name) const;
  // Differences of such numbers cannot overflow.
  [[nodiscard]] int64_t number(std::string_view name, int64_t low = -(int64_t{1} << 61),
                               int64_t high = int64_t{1} << 61) const;
  // Its place in the list.
  [[nodiscard]] size_t choice(std::string_view name, std::span<const std::string_view> all) const;

  [[nodiscard]] TimeRange window() const;
  [[nodiscard]] TimeRange window_or_all() const { return has("from") ? window() : all_time; }
  // Into how many the window is divided for so many lanes.
  [[nodiscard]] size_t cells(size_t lanes) const;
  [[nodiscard]] EventKind kind() const;
  [[nodiscard]] ItemId place() const;
  // The item at that place.
  [[nodiscard]] Found event() const;
  // Those that the body names, or else all; of any role, track and pid that are given.
  [[nodiscard]] Lanes lanes() const;
};

}  // namespace skein::view
