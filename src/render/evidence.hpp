// The sections of a report that the diagnosis rests on.
#pragma once

#include "analysis/report.hpp"
#include "render/json.hpp"
#include "render/page.hpp"

namespace skein::render {

void write_evidence(Page& page, const analysis::Report& report);
void write_evidence(Json& json, const analysis::Report& report);

}  // namespace skein::render
