// Loads the parts of the public API that need more than libc.
#include <dlfcn.h>
#include <skein/abi.h>

#include <array>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "live/sources.hpp"
#include "recorder/guards.hpp"

namespace {

// Found as libskein loads: its path may be relative, and the program may change its folder.
std::array<char, PATH_MAX> own_folder;

[[gnu::constructor]] void find_own_folder() {
  const skein::recorder::KeepErrno keep_errno;
  Dl_info self{};
  if (dladdr(&own_folder, &self) == 0 || realpath(self.dli_fname, own_folder.data()) == nullptr) {
    own_folder[0] = '\0';
  } else {
    *std::strrchr(own_folder.data(), '/') = '\0';
  }
}

void* open_in(const char* folder, const char* name) {
  if (folder == nullptr || folder[0] == '\0') return nullptr;
  std::array<char, PATH_MAX + 64> path{};
  std::snprintf(path.data(), path.size(), "%s/skein/libskein-%.32s.so", folder, name);
  return dlopen(path.data(), RTLD_NOW | RTLD_LOCAL);
}

}  // namespace

const void* skein_extension(const char* name) {
  const skein::recorder::KeepErrno keep_errno;
  void* library = open_in(own_folder.data(), name);
  if (library == nullptr) library = open_in(secure_getenv(skein::live::libraries_variable), name);
  return library == nullptr ? nullptr : dlsym(library, "skein_extension_calls");
}
