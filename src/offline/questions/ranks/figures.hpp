// Matches the collectives of a job's ranks, and finds who keeps the others waiting.
#pragma once

#include <map>
#include <set>

#include "base/spill_sort.hpp"
#include "model/catalog.hpp"
#include "model/findings.hpp"
#include "model/parcel.hpp"
#include "questions/ranks/imbalance.hpp"
#include "questions/shared/shares.hpp"

namespace skein::questions {

// Ranks leave a collective together, so the one that was in it for the shortest time came last, and
// the others waited for as long as theirs was longer. That needs no common clock.
struct RankRow {
  int64_t rank = 0;
  uint64_t collectives = 0;  // that were matched
  Nanos in_collectives = 0;
  Nanos waited = 0;
  uint64_t times_last = 0;
  Sum caused;  // the waits of all others, when it was last
};

struct RankFigures {
  std::vector<RankRow> ranks;
  std::vector<ShareRow> waits;  // by collective
  std::set<int64_t> stragglers;
  Imbalance imbalance;
};

class RankFiguresBuilder {
 public:
  explicit RankFiguresBuilder(const Catalog& catalog);

  void add(const Parcel& parcel);
  RankFigures finish(Findings& findings);

 private:
  struct Call {
    int64_t rank;
    Nanos start;
    Nanos duration;
    bool may_leave_early;
  };
  struct Collective {
    int64_t number;
    std::map<int64_t, int64_t> calls;  // by rank
  };

  void add(std::string_view name, Key process, Nanos start, Nanos duration, bool may_leave_early);
  // These return the sum of the waits.
  Sum match(std::span<const Call> calls);
  Sum match_by_time(std::span<Call> calls);

  const Catalog& catalog_;
  ImbalanceBuilder imbalance_;
  std::unordered_map<Key, int64_t> rank_of_process_;
  std::map<int64_t, RankRow> ranks_;
  std::map<std::string, Collective, std::less<>> collectives_;
  SpillSort calls_{size_t{4} << 20};  // by collective, and by how many of it the rank had before
};

}  // namespace skein::questions
