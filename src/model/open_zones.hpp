// The zones of one thread that outlast their batch, kept until its next run.
#pragma once

#include <span>
#include <vector>

#include "model/batch.hpp"

namespace skein {

class OpenZones {
 public:
  // Replaces them by those of the run that continue.
  void take_from(const Batch& batch, std::span<const Zone> run);
  // One deeper than the last.
  void add(const Batch& batch, const Zone& zone);
  void clear();

  [[nodiscard]] size_t size() const { return open_.size(); }
  const Zone& operator[](size_t depth) const { return open_[depth].zone; }

  // The zone as one of `batch`, to which its site and arguments are copied.
  Zone restated(size_t depth, Batch& batch) const;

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
