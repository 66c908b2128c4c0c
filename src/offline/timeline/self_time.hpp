// Derives each zone's parent and self time.
#pragma once

#include <unordered_map>
#include <vector>

#include "model/parcel.hpp"

namespace skein::timeline {

class SelfTime {
 public:
  // Also sets `began_earlier` by what really came before, which a cut or damage may have changed.
  void derive(Parcel& parcel);

  [[nodiscard]] uint64_t unfinished_zones() const { return unfinished_; }

 private:
  struct Open {
    EventId id;
    Nanos in_children;
  };

  void derive_run(std::vector<Open>& open, std::span<Zone> zones);

  std::unordered_map<Key, std::vector<Open>> open_;
  std::vector<Zone*> path_;
  uint64_t unfinished_ = 0;
};

}  // namespace skein::timeline
