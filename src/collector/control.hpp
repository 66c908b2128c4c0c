// Reaches a running session from outside, through its trace.
#pragma once

#include <optional>
#include <string>

#include "live/requests.hpp"

namespace skein::collector {

// Returns once the request is served, with the path of the snapshot if it was for one. Throws an
// Error if no collector serves it.
std::string send_request(const std::string& trace_path, live::Request request);

// For every process of the session, from its next request on. Throws an Error.
void change_sampling(const std::string& trace_path, const live::SamplingRule& rule);

// The value for live::session_variable, if a session is open.
std::optional<std::string> address_of_session(const std::string& trace_path);

}  // namespace skein::collector
