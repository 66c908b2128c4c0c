// What the commands that read traces have in common.
#pragma once

#include "cli/commands.hpp"
#include "index/index.hpp"

namespace skein::cli {

// Without `wants_args`, a foreign file may be read faster.
index::Subject subject_of(const Reading& reading, bool wants_args = true);

// A progress bar for each step.
index::ShowProgress progress_bars();

// Throws an Error if the output is one of the inputs, or without `force` some other file of the
// user's. Files that this process makes from then on are as private as the inputs.
void guard_output(const std::vector<std::string>& inputs, const std::string& output, bool force);

// Tells on standard error of those that are not benign.
void print_worrying(std::vector<Finding> findings);

// Applies --strict.
int exit_status_for(const Reading& reading, std::span<const Finding> findings);

}  // namespace skein::cli
