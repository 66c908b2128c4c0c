#include "store/live/parcel_builder.hpp"

#include <algorithm>

#include "base/bytes.hpp"

namespace skein::store {
namespace {

bool lacks(const auto& entities, Key key) {
  return std::none_of(entities.rbegin(), entities.rend(),
                      [&](const auto& known) { return known.key == key; });
}

}  // namespace

Site to_site(const live::SiteText& text) {
  return {text.texts[0], text.texts[1], text.texts[2], text.texts[3], text.line};
}

ParcelBuilder::ParcelBuilder(const live::SiteTable& sites) : shared_sites_(sites) {
  for (uint32_t operand = 0; operand < live::operand_of(unknown_tag); ++operand)
    steps_by_tag_[live::make_tag(live::Form::end, operand)] = plain_end_step;
}

uint32_t ParcelBuilder::site_index(const Site& site) {
  if (const auto known = index_by_content_.find(site); known != index_by_content_.end()) {
    return known->second;
  }
  const auto index = static_cast<uint32_t>(parcel.sites.size());
  index_by_content_.emplace(parcel.sites.emplace_back(parcel.keep(site)), index);
  return index;
}

uint32_t ParcelBuilder::add_shared_site(uint32_t number) {
  const std::optional<live::SiteText> text = shared_sites_.find(number);
  if (!text) throw Malformed("an unknown site");
  numbers_in_use_.push_back(number);
  const uint32_t index = site_index(to_site(*text));
  steps_by_tag_[live::make_tag(live::Form::begin, number)] =
      index + 1 < long_end_step ? static_cast<uint8_t>(index + 1) : long_begin_step;
  return index_by_number_[number] = index;
}

void ParcelBuilder::state_device(Key key, std::string_view name, std::string_view api) {
  if (lacks(parcel.devices, key))
    parcel.devices.push_back({key, std::string(name), std::string(api)});
}

void ParcelBuilder::state_queue(Key key, Key process, Key device, std::string_view name) {
  if (lacks(parcel.queues, key)) parcel.queues.push_back({key, process, device, std::string(name)});
}

void ParcelBuilder::clear() {
  for (const uint32_t number : numbers_in_use_) {
    index_by_number_[number] = absent;
    steps_by_tag_[live::make_tag(live::Form::begin, number)] = unknown_step;
  }
  numbers_in_use_.clear();
  index_by_content_.clear();
  Draft::clear();
  findings.clear();
  symbol_names.clear();
  spent_chunks.clear();
  spent_slots.clear();
}

}  // namespace skein::store
