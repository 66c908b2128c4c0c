// Loads the rest of the source into a program of llama.cpp. Any other process gets no symbol from
// it, loads nothing further, and stays as it was.
#include <dlfcn.h>
#include <link.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstring>

namespace {

int is_llama(dl_phdr_info* library, size_t /*size*/, void* /*unused*/) {
  return std::strstr(library->dlpi_name, "/libllama.so") != nullptr ? 1 : 0;
}

[[gnu::constructor]] void load_hooks() {
  // One that has the library built in is to be told why it has no requests.
  const bool is_server = std::strcmp(program_invocation_short_name, "llama-server") == 0;
  if (!is_server && dl_iterate_phdr(is_llama, nullptr) == 0) return;
  Dl_info self{};
  if (dladdr(reinterpret_cast<void*>(load_hooks), &self) == 0) return;
  const auto stem = static_cast<int>(std::strlen(self.dli_fname) - std::strlen(".so"));
  std::array<char, PATH_MAX> path{};
  std::snprintf(path.data(), path.size(), "%.*s-hooks.so", stem, self.dli_fname);
  dlopen(path.data(), RTLD_NOW | RTLD_LOCAL);
}

}  // namespace
