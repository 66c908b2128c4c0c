// Finds the steps of a loop that nobody marked: a thread comes back to one function, or to one
// wait, at regular times.
#pragma once

#include "questions/budget/blame.hpp"
#include "questions/path/pursuit.hpp"
#include "questions/steps/figures.hpp"

namespace skein::questions {

std::optional<StepRow> find_repetition(const Pursuit& pursuit, const Blame& blame, Trail& trail);

}  // namespace skein::questions
