// The parcel that live records are decoded into.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "live/records.hpp"
#include "live/site_table.hpp"
#include "model/findings.hpp"
#include "model/parcel.hpp"
#include "store/draft.hpp"
#include "store/live/stack_table.hpp"

namespace skein::store {

class ParcelBuilder : public Draft {
 public:
  static constexpr uint32_t absent = UINT32_MAX;
  static constexpr uint32_t unknown_tag =
      live::make_tag(live::Form::era, live::SiteTable::capacity + 1);
  static constexpr uint8_t unknown_step = long_end_step;

  explicit ParcelBuilder(const live::SiteTable& sites);

  Findings findings;
  StackTable stacks{parcel, findings};                     // it outlasts clear()
  std::unordered_map<Key, std::string_view> symbol_names;  // of those that the parcel states
  // What may be reused once the parcel is stored.
  std::vector<uint32_t> spent_chunks;
  std::vector<uint32_t> spent_slots;

  // The index in parcel.sites of a site in the shared table. Throws Malformed if it is not there.
  uint32_t site_index(uint32_t number) {
    if (number < index_by_number_.size() && index_by_number_[number] != absent) [[likely]] {
      return index_by_number_[number];
    }
    return add_shared_site(number);
  }
  // Likewise for any site, whose texts are copied.
  uint32_t site_index(const Site& site);

  // The step for the tag of a one-word record, up to `unknown_tag`. It is `unknown_step` unless the
  // record is an end, or a begin at a site that has been asked for.
  [[nodiscard]] const uint8_t* steps_by_tag() const { return steps_by_tag_.data(); }

  // Each once in a parcel.
  void state_device(Key key, std::string_view name, std::string_view api);
  void state_queue(Key key, Key process, Key device, std::string_view name);

  void clear();

 private:
  struct SiteHash {
    size_t operator()(const Site& site) const {
      return std::hash<std::string_view>()(site.name) + site.line;
    }
  };
  struct SiteEqual {
    bool operator()(const Site& a, const Site& b) const {
      return Site::fields(a) == Site::fields(b);
    }
  };

  uint32_t add_shared_site(uint32_t number);

  const live::SiteTable& shared_sites_;
  std::vector<uint32_t> index_by_number_ =
      std::vector<uint32_t>(live::SiteTable::capacity + 2, absent);
  std::vector<uint8_t> steps_by_tag_ = std::vector<uint8_t>(unknown_tag + 1, unknown_step);
  std::vector<uint32_t> numbers_in_use_;
  std::unordered_map<Site, uint32_t, SiteHash, SiteEqual> index_by_content_;
};

Site to_site(const live::SiteText& text);

}  // namespace skein::store
