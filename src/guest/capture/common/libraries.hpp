// Vendors' libraries, which sources find at run time and are never linked against.
#pragma once

#include <dlfcn.h>

#include <string>
#include <string_view>
#include <vector>

namespace skein::capture {

// The paths of those in this process.
std::vector<std::string> loaded_libraries();
// The path of a library in this process whose file's name begins so; empty if there is none.
std::string loaded_library(std::string_view name_start);

// Looks functions up, and remembers the first that is missing.
class Lookup {
 public:
  explicit Lookup(void* library) : library_(library) {}

  template <class Function>
  void operator()(Function*& function, const char* name) {
    function = reinterpret_cast<Function*>(dlsym(library_, name));
    if (function == nullptr && missing_ == nullptr) missing_ = name;
  }

  [[nodiscard]] const char* missing() const { return missing_; }

 private:
  void* library_;
  const char* missing_ = nullptr;
};

}  // namespace skein::capture
