// What the spans of vLLM, SGLang and Text Generation Inference tell of their requests.
#pragma once

#include "formats/otlp/node.hpp"

namespace skein::otlp {

// Finds the requests among the nodes of a trace, and gives them their milestones. With `as_zones`
// it only notes their server.
void find_generations(std::vector<Node>& nodes, bool as_zones);

// Text Generation Inference describes the tokens of each step in a text. None for any other span.
std::optional<int64_t> tokens_sent_in(const Span& span);

}  // namespace skein::otlp
