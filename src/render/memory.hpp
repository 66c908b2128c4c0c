// The sections of a report about memory.
#pragma once

#include "analysis/report.hpp"
#include "render/json.hpp"
#include "render/page.hpp"

namespace skein::render {

void write_memory(Page& page, const analysis::Report& report);
void write_memory(Json& json, const analysis::Report& report);

}  // namespace skein::render
