// Removes from a parcel what a selection leaves out. The deferred events are cut in deferred.cpp.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "model/parcel.hpp"
#include "timeline/window.hpp"

namespace skein::timeline {

void cut_to_window(Parcel& parcel, Window window);

// Keeps the zones of one name, their ancestors, and what happens inside them on their thread.
class NameCut {
 public:
  explicit NameCut(std::string name) : name_(std::move(name)) {}

  void cut(Parcel& parcel);
  // The outermost zones of that name in the latest parcel, by thread.
  [[nodiscard]] const std::unordered_map<Key, std::vector<TimeRange>>& insides() const {
    return insides_;
  }
  [[nodiscard]] bool has_matched() const { return has_matched_; }

 private:
  struct Fate {
    EventId id;
    bool inside;  // it, or an ancestor, has the name
    bool kept;
    Nanos elided;
  };

  void judge_run(const Parcel& parcel, Key thread, std::span<Zone> zones);
  [[nodiscard]] bool is_inside(Key thread, Nanos time) const;

  std::string name_;
  bool has_matched_ = false;
  std::unordered_map<Key, std::vector<Fate>> open_;
  // Of the current parcel.
  std::vector<Fate> fates_;
  std::unordered_map<Key, std::vector<TimeRange>> insides_;
};

}  // namespace skein::timeline
