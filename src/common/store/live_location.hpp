// Where a recording's live buffers are, and whether its collector is running.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/file.hpp"

namespace skein::store {

// The first block of a recording.
struct LiveLocation {
  uint64_t session_id = 0;
  std::string folder;  // absolute

  [[nodiscard]] std::string encode() const;
  static LiveLocation decode(std::string_view payload);
};

std::string live_folder_beside(const std::string& trace_path);
std::string buffers_path_in(const std::string& folder);
std::string folder_of_buffers(const File& buffers);

// The buffers of the trace's session: beside it, since both may have been moved, or else where it
// says. Not open if there are none, as after a recording that finished.
File open_live_buffers(const File& trace, int flags);

// The value for live::session_variable.
std::string session_address(uint64_t session_id, const std::string& buffers_path);

// A collector holds a lock on its trace. False if another one does.
bool lock_for_recording(const File& trace);
bool is_being_recorded(const File& trace);

}  // namespace skein::store
