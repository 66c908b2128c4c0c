// What the section on requests and the explanation of one request have in common.
#pragma once

#include "questions/sections.hpp"

namespace skein::questions {

// "resnet v2"
std::string model_text(const ModelKey& key);
// "first response"
std::string phase_text(Phase phase);

// For scripts: what names the request, and its phases.
void write_request_fields(Page& page, const RequestRow& row, const TraceInfo& info);

constexpr std::string_view inference_note =
    "Batches are inferred: requests to one model that compute at the same time count as one, with "
    "equal weights, and GPU work is joined to it by launch time.";

}  // namespace skein::questions
