// What the samples and waits of slow steps have that those of typical ones do not.
#pragma once

#include "questions/budget/blame.hpp"
#include "questions/budget/judge.hpp"
#include "questions/steps/figures.hpp"

namespace skein::questions {

// The largest growth first. It is empty if there is no slow step.
std::vector<BudgetChange> compare_steps(const StepRow& series, const Pursuit& pursuit,
                                        const Judge& judge, const Blame& blame);

// None unless one change accounts for half of that step's overrun.
std::optional<BudgetChange> explain_worst(StepRow series, const Pursuit& pursuit,
                                          const Judge& judge, const Blame& blame);

}  // namespace skein::questions
