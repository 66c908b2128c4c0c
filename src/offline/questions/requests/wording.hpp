// What the section on requests and the explanation of one request have in common.
#pragma once

#include "questions/sections.hpp"

namespace skein::questions {

// "resnet v2"
std::string model_text(const ModelKey& key);
// Its number, with its process if those of the list are not all of one.
std::string id_among(const RequestRow& row, std::span<const RequestRow> all);
// "first response"
std::string phase_text(Phase phase);

// For scripts: what names the request, and its phases.
void write_request_fields(Page& page, const RequestRow& row, const TraceInfo& info);

// "the prompt of request 21 (4,000 tokens)"
std::string holder_text(const RequestRow& row);
// "queued for 2 s": the largest of its delays.
std::string delay_text(const RequestRow& row);

// The parts of the section that only requests that generate tokens have.
void write_generation(Page& page, const ModelRow& model);
void write_delayed(Page& page, const Report& report);
void write_load(Page& page, const Report& report);

constexpr std::string_view inference_note =
    "Batches are inferred: requests to one model that compute at the same time count as one, with "
    "equal weights, and GPU work is joined to it by launch time.";

}  // namespace skein::questions
