// Makes sure that a zone which says it continues does appear again.
#pragma once

#include <functional>
#include <map>

#include "model/catalog.hpp"
#include "model/open_zones.hpp"

namespace skein::timeline {

// Its end may have been in a damaged block, or past the end of a file that was cut short. Then it
// is closed, as unfinished, where it was last seen.
class ZoneRepair {
 public:
  void repair(Parcel& parcel);
  // After a feed's last parcel.
  void close_all(const Catalog& catalog, const std::function<void(Parcel&)>& pass_on);

 private:
  std::map<Key, OpenZones> open_;
};

}  // namespace skein::timeline
