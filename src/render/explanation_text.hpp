#pragma once

#include "analysis/requests/explanation.hpp"
#include "render/page.hpp"

namespace skein::render {

void write_explanation(Page& page, const analysis::Explanation& story);
std::string explanation_text(const analysis::Explanation& story, const TextStyle& style);

}  // namespace skein::render
