// The moments at which a process's live memory is compared: between its steps, or else evenly
// spread over its life.
#pragma once

#include <map>

#include "model/catalog.hpp"
#include "model/parcel.hpp"

namespace skein::questions {

class Checkpoints {
 public:
  struct Ruler {
    std::vector<Nanos> times;  // a few hundred at most; none if the process is too short to judge
    std::string series;        // of its steps; empty if it goes by time
    double spacing = 0;        // in steps or in seconds
  };

  Checkpoints(const Catalog& catalog, const std::optional<std::string>& step_zone);

  // Takes the frames and steps, all of which come before the first call of of().
  void add(const Parcel& parcel);
  const Ruler& of(Key process);

 private:
  // Every `stride`th boundary. That doubles whenever they are too many.
  struct Boundaries {
    std::vector<Nanos> times;
    uint64_t count = 0;
    uint64_t stride = 1;
    Nanos next_from = std::numeric_limits<Nanos>::min();

    void add(Nanos time);
  };

  Boundaries* boundaries_of(Key thread, std::string_view series);
  [[nodiscard]] Ruler by_steps(Key process) const;

  const Catalog& catalog_;
  std::string step_zone_;
  bool is_zone_chosen_;
  std::map<std::pair<Key, std::string>, Boundaries> boundaries_;  // by process and series
  std::unordered_map<Key, Ruler> rulers_;
};

}  // namespace skein::questions
