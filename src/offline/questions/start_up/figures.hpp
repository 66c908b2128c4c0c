// One-time costs, and the time in a device's allocator.
#pragma once

#include "base/spill_sort.hpp"
#include "questions/shared/history.hpp"
#include "questions/shared/shares.hpp"

namespace skein::questions {

// One zone of each name in a process can be start-up, if its self time is at least a millisecond:
// - the first, if it takes ten times the mean of the later ones, or is an API's only call;
// - the longest plain call of an API, if it takes more than all others. Drivers load code lazily.
// A first wait for input looks just the same. So a call that may wait never counts, nor one that
// the trace's waits show waiting, and a zone of the program's own only if CPU samples show that it
// worked. Builds of kernels are start-up too, unless they keep coming between the GPU's work.
class StartUp {
 public:
  static constexpr std::string_view first_call = "first_call";
  static constexpr std::string_view build = "build";
  static constexpr std::string_view rebuild = "rebuild";
  static constexpr std::string_view allocator = "allocator";

  explicit StartUp(const Catalog& catalog) : catalog_(catalog) {}

  void add(const Parcel& parcel, std::span<const History::SiteInfo> sites);
  // After all zones, and before the methods below. It may be called again.
  void seal(History& history);
  [[nodiscard]] bool includes(const History::Stay& stay, const Place& place) const;
  [[nodiscard]] std::vector<ShareRow> rows(const Names& names) const;
  // The total of the process that has the most. Others start up beside it.
  [[nodiscard]] Nanos longest_total() const;

 private:
  struct Call {
    Key thread = 0;
    TimeRange time;
    Nanos self = 0;
  };
  struct Calls {
    Role role = Role::zone;
    Call first;
    Sum later;
    Call longest;
    bool may_wait = false;
    Nanos sampled_in_first = 0;
    Nanos waited_in_outlier = 0;
    // The builds since the process first sent work to a GPU.
    Sum rebuilds;
    TimeRange rebuilding;
    uint64_t rounds = 0;  // of builds that had such work before them
    uint64_t launches_seen = 0;

    void add(Key thread, const Zone& zone);
    void add_build(const Zone& zone, uint64_t launches);
    // Null if none stands out, whether by working or by waiting.
    [[nodiscard]] const Call* outlier() const;
    // Null if none is start-up.
    [[nodiscard]] const Call* one_time() const;
  };

  void add_samples_and_waits(const Parcel& parcel);
  // Whether its builds go on for most of the time that is left after the first of them.
  [[nodiscard]] bool keeps_building(const Calls& calls) const;

  const Catalog& catalog_;
  std::map<Key, uint64_t> launches_;                 // by process
  std::map<std::pair<Key, uint32_t>, Calls> calls_;  // by process and name
  SpillSort samples_{size_t{1} << 20};               // in the order in which they came
};

}  // namespace skein::questions
