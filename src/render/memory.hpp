// The sections of a report about memory.
#pragma once

#include "analysis/report.hpp"
#include "render/json.hpp"
#include "render/page.hpp"

namespace skein::render {

void write_memory(Page& page, const analysis::Report& report);
// The leaks of these figures are what is live at some moment.
void write_live_memory(Page& page, const analysis::MemoryFigures& figures);
void write_memory(Json& json, const analysis::Report& report);

}  // namespace skein::render
