// Adds the charges for scenes up into the parts of a budget.
#pragma once

#include "questions/budget/blame.hpp"
#include "questions/budget/figures.hpp"
#include "questions/budget/judge.hpp"

namespace skein::questions {

class Ledger {
 public:
  Ledger(const Cast& cast, const Blame& blame) : cast_(cast), blame_(blame) {}

  // In order of time. The scene must last as long as the ledger.
  void add(const Scene& scene, const Charge& charge) { charges_.emplace_back(&scene, charge); }

  // For a spending and a lock, the function under which their time is to be gathered.
  using Foci = std::map<std::pair<Spending, std::string_view>, std::string_view>;
  // Plain computing is divided by function, unless `gathers_computing`.
  [[nodiscard]] Foci foci(bool gathers_computing = false) const;
  // The largest first.
  [[nodiscard]] std::vector<BudgetPart> parts(const Foci& foci) const;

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

  [[nodiscard]] Foci::key_type group_of(const Charge& charge) const;
  [[nodiscard]] PartKey key_of(const Charge& charge, const Foci& foci) const;
  void enter(const Scene& scene, const Charge& charge, Entry& entry) const;
  // The names of the programs that have a part with a named function, for each spending.
  [[nodiscard]] std::set<std::pair<Spending, std::string_view>> programs_with_functions(
      const std::map<PartKey, Entry>& entries) const;
  void describe(const Entry& entry, BudgetPart& part) const;

  const Cast& cast_;
  const Blame& blame_;
  std::vector<std::pair<const Scene*, Charge>> charges_;
};

}  // namespace skein::questions
