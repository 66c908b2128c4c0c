// The way to the CUDA source, which is in the process only once CUDA has started.
#pragma once

#include "capture/common/libraries.hpp"
#include "capture/cuda/notes.hpp"

namespace skein::nvtx {

// Null if that source is not there. Ask only when the program has a stream.
template <class Function>
Function* of_cuda_source(const char* name) {
  const std::string path = capture::loaded_library("libskein-cuda.so");
  void* const library = path.empty() ? nullptr : dlopen(path.c_str(), RTLD_NOW | RTLD_NOLOAD);
  return library != nullptr ? reinterpret_cast<Function*>(dlsym(library, name)) : nullptr;
}

}  // namespace skein::nvtx
