// The explanation of one request, for people and for scripts.
#pragma once

#include "questions/requests/explanation.hpp"
#include "render/page.hpp"

namespace skein::questions {

// The tensors may have some of the data that a user sent.
void write_explanation(render::Page& page, const Explanation& story, bool shows_tensors = true);
std::string explanation_text(const Explanation& story, const render::TextStyle& style);
// docs/analysing/request-report.md lists its keys, which are only ever added to.
std::string explanation_json(const Explanation& story);

}  // namespace skein::questions
