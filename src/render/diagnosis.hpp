// The diagnosis of a report, in sentences.
#pragma once

#include "analysis/report.hpp"
#include "render/json.hpp"
#include "render/page.hpp"

namespace skein::render {

void write_diagnosis(Page& page, const analysis::Report& report);
void write_diagnosis(Json& json, const analysis::Report& report);

}  // namespace skein::render
