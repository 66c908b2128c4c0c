// What the commands that read traces have in common.
#pragma once

#include "cli/commands.hpp"
#include "view/session.hpp"

namespace skein::cli {

Sources open_all(const Reading& reading, bool wants_args = true);

// With a progress bar that has this label.
Findings replay(const Sources& sources, const Reading& reading, Sink& sink, std::string label);

// With the viewer's index.
std::unique_ptr<view::Session> open_session(const Reading& reading, bool uses_cache);

// Throws an Error if the output is one of the inputs, or without `force` some other file of the
// user's. Files that this process makes from then on are as private as the inputs.
void guard_output(const std::vector<std::string>& inputs, const std::string& output, bool force);

// Applies --strict.
int exit_status_for(const Reading& reading, const Findings& findings);

}  // namespace skein::cli
