// Repeats the begins of async zones for the flight recorder, which forgets old blocks.
#pragma once

#include <map>
#include <set>

#include "model/parcel.hpp"

namespace skein::collector {

// Both functions return how many they have added.
class LongAsyncZones {
 public:
  // Notes the begins in the parcel, and adds to it the earlier begins of the zones that end in it.
  size_t follow(Parcel& parcel);
  // Adds the begins of the zones that are open.
  size_t restate(Parcel& parcel) const;

 private:
  struct Begin {
    AsyncZone zone;  // without its texts and arguments
    std::string name;
    std::string category;

    [[nodiscard]] AsyncZone copy_for(Parcel& parcel) const;
  };

  std::map<EventId, Begin> open_;
  std::set<EventId> early_ends_;  // another thread's records may be decoded first
};

}  // namespace skein::collector
