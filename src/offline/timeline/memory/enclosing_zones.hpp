// Finds the zone that each call of an allocator was made in.
#pragma once

#include <deque>
#include <optional>
#include <unordered_map>

#include "base/text_map.hpp"
#include "model/parcel.hpp"

namespace skein::timeline {

class EnclosingZones {
 public:
  struct Found {
    EventId id = 0;
    uint32_t label = 0;
    bool is_within = false;  // it, or an ancestor, has the name that was asked for
  };
  using ByZone = std::unordered_map<EventId, Found>;

  // `late` has an entry for each zone that an allocation names.
  EnclosingZones(std::optional<std::string> within, ByZone late)
      : within_(std::move(within)), late_(std::move(late)) {}

  // For every parcel, and before find() for its calls. It must last meanwhile.
  void enter(const Parcel& parcel);
  Found find(const Allocation& call);
  // After all parcels.
  [[nodiscard]] Found find_late(EventId zone) const;

  [[nodiscard]] std::string_view text_of(uint32_t label) const { return labels_[label]; }

 private:
  static constexpr uint32_t none = UINT32_MAX;

  struct Detail {
    uint32_t parent;
    bool is_within;
    std::array<uint32_t, 2> labels = {none, none};  // without and with the parent's name
  };

  Found describe(uint32_t zone, bool with_parent);
  uint32_t label_of(const std::string& text);

  std::optional<std::string> within_;
  ByZone late_;
  std::deque<std::string> labels_ = {"", "(other names)"};
  TextMap<uint32_t> label_numbers_;

  // Of the current parcel.
  const Parcel* parcel_ = nullptr;
  std::vector<Detail> details_;
  std::unordered_map<Key, std::vector<std::span<const Zone>>> runs_;
};

}  // namespace skein::timeline
