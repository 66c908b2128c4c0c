#include "store/live/batch_builder.hpp"

#include <algorithm>

#include "base/bytes.hpp"

namespace skein::store {
namespace {

template <class Entity>
void add_once(std::vector<Entity>& entities, const Entity& entity) {
  const auto same = [&](const Entity& known) { return known.key == entity.key; };
  if (std::none_of(entities.rbegin(), entities.rend(), same)) entities.push_back(entity);
}

}  // namespace

Site to_site(const live::SiteText& text) {
  return {text.texts[0], text.texts[1], text.texts[2], text.texts[3], text.line};
}

uint32_t BatchBuilder::site_index(const Site& site) {
  if (const auto known = index_by_content_.find(site); known != index_by_content_.end()) {
    return known->second;
  }
  const auto index = static_cast<uint32_t>(batch.sites.size());
  index_by_content_.emplace(batch.sites.emplace_back(batch.keep(site)), index);
  return index;
}

uint32_t BatchBuilder::add_shared_site(uint32_t number) {
  const std::optional<live::SiteText> text = shared_sites_.find(number);
  if (!text) throw Malformed("an unknown site");
  numbers_in_use_.push_back(number);
  return index_by_number_[number] = site_index(to_site(*text));
}

void BatchBuilder::state(const Device& device) {
  add_once(batch.devices, device);
}

void BatchBuilder::state(const Queue& queue) {
  add_once(batch.queues, queue);
}

void BatchBuilder::clear() {
  for (const uint32_t number : numbers_in_use_) index_by_number_[number] = absent;
  numbers_in_use_.clear();
  index_by_content_.clear();
  Draft::clear();
  findings.clear();
  spent_chunks.clear();
  spent_slots.clear();
}

}  // namespace skein::store
