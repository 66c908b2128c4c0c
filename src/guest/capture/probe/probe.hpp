// A little real work with each API, done as any program would. A probe that cannot do it throws an
// exception whose text is a sentence with the cause and the remedy.
#pragma once

#include <dlfcn.h>

#include <initializer_list>
#include <stdexcept>
#include <string>

// A function of `library`, with the type that its header declares.
#define SKEIN_FROM(library, name) (library).find<decltype(name)>(#name)

namespace skein::probe {

class Library {
 public:
  // Opens the first that exists.
  Library(std::initializer_list<std::string> names, const std::string& remedy) {
    for (const std::string& name : names) {
      if (handle_ == nullptr) handle_ = dlopen(name.c_str(), RTLD_NOW);
    }
    if (handle_ == nullptr) throw std::runtime_error(*names.begin() + " was not found; " + remedy);
  }

  template <class Function>
  Function* find(const char* name) const {
    void* function = dlsym(handle_, name);
    if (function == nullptr) throw std::runtime_error(std::string(dlerror()) + "; update it.");
    return reinterpret_cast<Function*>(function);
  }

 private:
  void* handle_ = nullptr;
};

// All of these APIs have 0 for success.
inline void check(int status, const std::string& step, const char* remedy = "check the driver.") {
  if (status == 0) return;
  throw std::runtime_error(step + " failed with " + std::to_string(status) + "; " + remedy);
}

// Each is defined by the probe.cpp of its folder, and is null if that source is not built.
#define SKEIN_FOLDER(name) [[gnu::weak]] void name();
#include "live/sources.def"
#undef SKEIN_FOLDER

}  // namespace skein::probe
