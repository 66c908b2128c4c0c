// A report for people.
#pragma once

#include <string>

#include "analysis/report.hpp"
#include "render/text_page.hpp"

namespace skein::render {

void write_report(Page& page, const analysis::Report& report);
std::string report_text(const analysis::Report& report, const TextStyle& style);

// "exited with 3", "killed by SIGSEGV"
std::string ending_text(const Process& process, TraceState state);

}  // namespace skein::render
