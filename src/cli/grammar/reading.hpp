// The commands that read traces.
#pragma once

#include <CLI/CLI.hpp>

#include "cli/commands.hpp"

namespace skein::cli {

void define(CLI::App& root, ReportCommand& command);
void define(CLI::App& root, SqlCommand& command);
void define(CLI::App& root, ArrowCommand& command);
void define(CLI::App& root, DiffCommand& command);
void define(CLI::App& root, ViewCommand& command);
void define(CLI::App& root, ExportCommand& command);

}  // namespace skein::cli
