// Adds the charges on scenes up into the parts of a budget.
#pragma once

#include "questions/budget/blame.hpp"
#include "questions/budget/figures.hpp"
#include "questions/budget/judge.hpp"

namespace skein::questions {

class Ledger {
 public:
  Ledger(const Cast& cast, const Blame& blame, int64_t first_pid)
      : cast_(cast), blame_(blame), first_pid_(first_pid) {}

  // In order of time.
  void add(const Scene& scene, const Charge& charge);
  // The largest first.
  [[nodiscard]] std::vector<BudgetPart> parts() const;

 private:
  template <class Item>
  using Times = std::map<Item, Nanos>;
  // The spending, the function, the program where there is no function, and the lock.
  using PartKey = std::tuple<Spending, std::string_view, std::string_view, std::string_view>;
  struct Entry {
    BudgetPart sums;
    Times<Activities::Numbers> blamed;
    Times<uint32_t> waiters;  // by activity
    TimeRange stretch;        // the latest without a break
  };

  [[nodiscard]] PartKey key_of(const Charge& charge) const;
  void describe(const Entry& entry, BudgetPart& part) const;

  const Cast& cast_;
  const Blame& blame_;
  int64_t first_pid_;
  std::map<PartKey, Entry> entries_;
};

}  // namespace skein::questions
