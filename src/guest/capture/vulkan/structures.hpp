// Reading Vulkan's structures, and extending copies of them.
#pragma once

#include <vulkan/vulkan.h>

#include <algorithm>
#include <span>
#include <string_view>
#include <vector>

namespace skein::vulkan {

// The first structure of that type in a pNext chain, or null.
template <class Structure>
const Structure* find_in_chain(const void* chain, VkStructureType type) {
  const auto* link = static_cast<const VkBaseInStructure*>(chain);
  while (link != nullptr && link->sType != type) link = link->pNext;
  return reinterpret_cast<const Structure*>(link);
}

// Asks for the count and then for the items, as list(uint32_t* count, Item* items).
template <class Item>
std::vector<Item> enumerate(auto&& list) {
  uint32_t count = 0;
  list(&count, nullptr);
  std::vector<Item> items(count);
  if (count != 0) list(&count, items.data());
  items.resize(count);
  return items;
}

// The extensions that an instance's or a device's create info enables.
class Extensions {
 public:
  explicit Extensions(const auto& info)
      : names_(info.ppEnabledExtensionNames,
               info.ppEnabledExtensionNames + info.enabledExtensionCount) {}

  [[nodiscard]] bool contains(std::string_view name) const {
    return std::ranges::find(names_, name) != names_.end();
  }

  void add(const char* name) {
    if (!contains(name)) names_.push_back(name);
  }

  // A copy of `info` that enables these, and is valid while this object is unchanged.
  template <class Info>
  [[nodiscard]] Info enabled_in(Info info) const {
    info.enabledExtensionCount = static_cast<uint32_t>(names_.size());
    info.ppEnabledExtensionNames = names_.data();
    return info;
  }

 private:
  std::vector<const char*> names_;
};

}  // namespace skein::vulkan
