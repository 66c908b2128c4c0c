// What `skein diff` prints.
#pragma once

#include "questions/comparison/figures.hpp"
#include "render/page.hpp"

namespace skein::questions {

std::string comparison_text(const Comparison& comparison, std::span<const Finding> findings,
                            const render::TextStyle& style);
std::string comparison_markdown(const Comparison& comparison, std::span<const Finding> findings,
                                render::RowLimit rows);
std::string comparison_json(const Comparison& comparison, const std::vector<Finding>& findings);

}  // namespace skein::questions
