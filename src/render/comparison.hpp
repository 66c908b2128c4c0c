// What `skein diff` prints.
#pragma once

#include "analysis/comparison.hpp"
#include "render/page.hpp"

namespace skein::render {

std::string comparison_text(const analysis::Comparison& comparison,
                            std::span<const Finding> findings, const TextStyle& style);
std::string comparison_markdown(const analysis::Comparison& comparison,
                                std::span<const Finding> findings, RowLimit rows);
std::string comparison_json(const analysis::Comparison& comparison,
                            const std::vector<Finding>& findings);

}  // namespace skein::render
