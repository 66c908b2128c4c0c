// Sends the program's calls of a library's functions to a source's own. Preloading would do the
// same, but would put those names into every process, where programs test for them.
#pragma once

#include <span>

namespace skein::capture {

struct Redirection {
  void* function;  // may be null, for one that this release of the library lacks
  void* replacement;

  template <class Function>
  Redirection(Function* from, Function* to)
      : function(reinterpret_cast<void*>(from)), replacement(reinterpret_cast<void*>(to)) {}
};

// It holds for libraries that are loaded or yet to be, and for later calls of dlsym(). Pointers
// that were looked up earlier, such as the caller's, still lead to the functions themselves. False
// if the process may not change those tables.
bool redirect(std::span<const Redirection> redirections);

}  // namespace skein::capture
