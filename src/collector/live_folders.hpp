// Where live buffers are kept: out of the program's way, and where they outlast a kill.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace skein::collector {

// The best first. `trace_path` is absolute, and `chosen` is the user's --live-folder or empty.
std::vector<std::string> live_folders_to_try(const std::string& trace_path,
                                             const std::string& chosen, uint64_t session_id);

// Leaves a link in the folder, which tells people and remove_abandoned_buffers() whose it is.
void note_trace_in(const std::string& folder, const std::string& trace_path);

void remove_live_folder(const std::string& folder);

// Those in `parent` that a killed collector left over a month ago, and whose trace is gone.
void remove_abandoned_buffers(const std::string& parent);

}  // namespace skein::collector
