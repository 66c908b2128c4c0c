// Carries the names of generated code from the threads that walk stacks to the one that writes the
// trace. There is one for the process, since a name can come when the walk is long over, or as a
// CodeMap is destroyed.
#pragma once

#include <vector>

#include "collector/symbols/source_place.hpp"
#include "model/events.hpp"

namespace skein::symbols {

struct CodeNews {
  struct Name {
    uint64_t number;  // of the generated code; a later name replaces an earlier one
    SourcePlace place;
    bool is_python = false;
    uint32_t first_line = 0;  // as for StackTable::name_python_line()
  };
  std::vector<Name> names;
  std::vector<Finding> findings;
};

void post(CodeNews::Name name);
void post(Finding finding);
CodeNews take_code_news();

}  // namespace skein::symbols
