// A report for scripts. docs/analysing/report.md lists the fields; they are only ever added to.
#pragma once

#include <string>

#include "analysis/report.hpp"
#include "render/json.hpp"

namespace skein::render {

std::string report_json(const analysis::Report& report);

void write_findings(Json& json, const std::vector<Finding>& findings);

}  // namespace skein::render
