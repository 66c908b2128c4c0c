// The zones of one thread that outlast their parcel, kept until its next run.
#pragma once

#include <span>
#include <vector>

#include "model/parcel.hpp"

namespace skein {

class OpenZones {
 public:
  // Replaces them by those of the run that continue.
  void take_from(const Parcel& parcel, std::span<const Zone> run);
  // One deeper than the last.
  void add(const Parcel& parcel, const Zone& zone);
  void clear();

  [[nodiscard]] size_t size() const { return open_.size(); }
  const Zone& operator[](size_t depth) const { return open_[depth].zone; }

  // The zone as one of `parcel`, to which its site and arguments are copied.
  Zone restated(size_t depth, Parcel& parcel) const;

 private:
  struct Open {
    Zone zone;
    Site site;
    Args args;
  };

  std::vector<Open> open_;
  Arena arena_;
};

}  // namespace skein
