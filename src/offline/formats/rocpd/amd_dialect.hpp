// AMD's own tools expect more of a file than its schema says: categories from their list, a name as
// the "message" of each marker, and agents that are described in full in their extdata.
#pragma once

#include <memory>

#include "base/arena.hpp"
#include "formats/rocpd/rows.hpp"

namespace skein::rocpd {

// Passes rows on in that form. What it replaces in an event goes into the event's extdata.
std::unique_ptr<Rows> in_amd_dialect(Rows& next);

// These undo it, and change nothing that others wrote.
void restore(Event& event, Arena& arena);
bool is_invented_agent_record(std::string_view extdata);

}  // namespace skein::rocpd
