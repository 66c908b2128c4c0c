// How long each lock was waited for and held.
#pragma once

#include <map>

#include "model/stream.hpp"
#include "questions/shared/shares.hpp"
#include "questions/shared/time_totals.hpp"

namespace skein::questions {

struct LockRow {
  std::string name;
  int64_t pid = 0;
  uint64_t address = 0;  // 0 if the row stands for all of the process's other locks with that name
  TimeRow waits;
  TimeRow holds;
  Nanos longest_wait_at = 0;
};

class LockFiguresBuilder {
 public:
  void add(const Parcel& parcel, const Catalog& catalog);
  // Those that were waited for, the longest first.
  std::vector<LockRow> finish(const Catalog& catalog);

  static auto members(auto& self) { return std::tie(self.locks_, self.totals_); }

 private:
  struct Lock {
    TimeTotals::Group waits;
    TimeTotals::Group holds;
    Sum waited;
  };
  // An address may serve one lock after another, so the name is a part of it.
  using Identity = std::tuple<Key, uint64_t, std::string>;

  Lock& lock_of(Key process, Args args, std::string_view name);

  std::map<Identity, Lock, std::less<>> locks_;
  TimeTotals totals_;
};

}  // namespace skein::questions
