// What the viewer shows of memory, beyond the section of the report.
#pragma once

#include "questions/sections.hpp"

namespace skein::questions {

// Of figures in which `live` is what the title names, such as "Live" or "Leaked".
void write_live_memory(Page& page, const std::string& title, const MemoryFigures& figures);

}  // namespace skein::questions
