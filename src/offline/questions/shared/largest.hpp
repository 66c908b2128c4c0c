#pragma once

#include <algorithm>
#include <map>

#include "model/entities.hpp"

namespace skein::questions {

// The item with the most time. There must be one.
template <class Item>
const Item& largest_of(const std::map<Item, Nanos>& times) {
  return std::ranges::max_element(times, {}, [](const auto& each) { return each.second; })->first;
}

}  // namespace skein::questions
