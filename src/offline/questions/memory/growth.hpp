// Tells memory that keeps growing from memory that has levelled off, for each line that allocates.
// docs/recording/memory.md states the rules.
#pragma once

#include <map>

#include "base/spill_sort.hpp"
#include "model/findings.hpp"
#include "questions/memory/checkpoints.hpp"

namespace skein::questions {

struct GrowthRow {
  std::string pool;
  int64_t pid = 0;
  std::string process;
  // In the user's own code. Without a stack there is only the zone, and that may be empty too.
  std::string function;
  std::string file;
  uint32_t line = 0;
  std::string zone;
  std::string series;  // of the steps that it is measured in; empty for seconds
  double rate = 0;     // bytes for each step or second
  // These are of the stretch that was judged.
  Nanos from = 0;
  Nanos to = 0;
  uint64_t gained = 0;
  uint64_t level = 0;       // of the line, at its end
  uint64_t pool_level = 0;  // the same for all of the pool
};

struct GrowthFigures {
  std::vector<GrowthRow> rows;  // the hundred that gained most, in that order
  bool was_judged = false;      // some process ran for long enough
  bool may_lack_frees = false;  // so that blocks which replace others look like growth
};

// Such as "2.00 MiB more at each step".
std::string rate_text(const GrowthRow& row);
// Such as "load (data.py:12)".
std::string origin_text(const GrowthRow& row);

class GrowthBuilder {
 public:
  GrowthBuilder(const Catalog& catalog, const std::optional<std::string>& step_zone)
      : catalog_(catalog), checkpoints_(catalog, step_zone) {}

  void add(const Parcel& parcel);
  GrowthFigures finish(const Findings& findings);

 private:
  // One pool of one process.
  struct Account {
    Key process;
    std::string pool;
    size_t last = 0;  // the checkpoint at which judging ends
  };

  void add(const MemoryBlock& block);
  int64_t account_of(Key process, std::string_view pool);
  int64_t origin_of(const MemoryBlock& block);
  void find_ends();

  const Catalog& catalog_;
  Checkpoints checkpoints_;
  std::vector<Account> accounts_;
  std::map<Key, std::map<std::string, int64_t, std::less<>>> account_numbers_;
  std::unordered_map<StackId, int64_t> origins_;  // a hash of each stack's own line
  SpillSort lives_{size_t{4} << 20};              // by account and origin
};

}  // namespace skein::questions
