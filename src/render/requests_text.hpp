// The sections of a report about requests.
#pragma once

#include "analysis/report.hpp"
#include "render/page.hpp"

namespace skein::render {

void write_requests(Page& page, const analysis::Report& report);

// "resnet v2"
std::string model_text(const analysis::ModelKey& key);
// "first response"
std::string phase_text(Phase phase);

constexpr std::string_view inference_note =
    "Batches are inferred: requests to one model that compute at the same time count as one, with "
    "equal weights, and GPU work is joined to it by launch time.";

}  // namespace skein::render
