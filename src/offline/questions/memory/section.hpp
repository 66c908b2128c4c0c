// What the viewer shows of memory, beyond the section of the report.
#pragma once

#include "questions/sections.hpp"

namespace skein::questions {

// Of figures in which `live` is what is live at one moment.
void write_live_memory(Page& page, const MemoryFigures& figures);

}  // namespace skein::questions
