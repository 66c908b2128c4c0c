// Requests for scripts. docs/analysing/request-report.md lists the fields; they are only ever added
// to.
#pragma once

#include "analysis/report.hpp"
#include "analysis/requests/explanation.hpp"
#include "render/json.hpp"

namespace skein::render {

// As members of the report's object.
void write_requests(Json& json, const analysis::Report& report);

std::string explanation_json(const analysis::Explanation& story);

}  // namespace skein::render
