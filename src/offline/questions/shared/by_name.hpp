// Groups by name, in memory that a trace with endless names cannot exhaust.
#pragma once

#include <string_view>
#include <tuple>
#include <unordered_map>

#include "base/arena.hpp"

namespace skein::questions {

constexpr std::string_view other_names = "(other names)";

template <class Group>
class ByName {
 public:
  static constexpr size_t max_names = 50'000;
  static constexpr size_t max_name_bytes = size_t{16} << 20;

  // Once the table is full, new names share the group of `other_names`. Groups never move.
  Group& operator[](std::string_view name) {
    if (const auto known = groups_.find(name); known != groups_.end()) return known->second;
    if (groups_.size() < max_names && name_bytes_ < max_name_bytes) {
      name_bytes_ += name.size();
      return groups_[names_.copy(name)];
    }
    overflowed_ = true;
    return groups_[other_names];
  }

  [[nodiscard]] bool has_overflowed() const { return overflowed_; }
  auto begin() { return groups_.begin(); }
  auto end() { return groups_.end(); }

  // Names that are read from an image point into that.
  static auto members(auto& self) {
    return std::tie(self.groups_, self.name_bytes_, self.overflowed_);
  }

 private:
  Arena names_;
  std::unordered_map<std::string_view, Group> groups_;
  size_t name_bytes_ = 0;
  bool overflowed_ = false;
};

}  // namespace skein::questions
