// The commands that make and steer recordings.
#pragma once

#include <CLI/CLI.hpp>

#include "cli/commands.hpp"

namespace skein::cli {

void define(CLI::App& root, RecordCommand& command);
void define(CLI::App& root, ControlCommand& command);
void define(CLI::App& root, DoctorCommand& command);

// The program comes after the dashes, or else is what the parser left over.
RecordCommand complete(RecordCommand command, std::vector<std::string> unparsed,
                       const std::vector<std::string>& after_dashes, bool has_dashes);

CollectCommand parse_collect(const std::vector<std::string>& words);

}  // namespace skein::cli
