#pragma once

#include "capture/common/libraries.hpp"

namespace skein::rocm {

// A function of the library in this process whose file's name begins so, or null.
template <class Function>
Function* loaded_function(std::string_view library, const char* name) {
  const std::string path = capture::loaded_library(library);
  return reinterpret_cast<Function*>(
      dlsym(path.empty() ? RTLD_DEFAULT : dlopen(path.c_str(), RTLD_NOLOAD | RTLD_LAZY), name));
}

}  // namespace skein::rocm
