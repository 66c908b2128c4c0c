// The sections of a report about CPU samples.
#pragma once

#include "analysis/samples.hpp"
#include "render/json.hpp"
#include "render/page.hpp"

namespace skein::render {

void write_samples(Page& page, const analysis::SampleFigures& figures);
void write_samples(Json& json, const analysis::SampleFigures& figures);

}  // namespace skein::render
