// Preloaded as libskein-NAME.so. It loads libskein-NAME-hooks.so into a program that is linked to a
// library whose name begins with SKEIN_AWAITED_LIBRARY, or is called SKEIN_AWAITED_PROGRAM. Any
// other process gets no symbol from it, loads nothing further, and stays as it was.
#include <dlfcn.h>
#include <link.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstring>

namespace {

int is_awaited(dl_phdr_info* library, size_t /*size*/, void* /*unused*/) {
  return std::strstr(library->dlpi_name, "/" SKEIN_AWAITED_LIBRARY) != nullptr ? 1 : 0;
}

[[gnu::constructor]] void load_hooks() {
  const std::size_t size = sizeof SKEIN_AWAITED_PROGRAM;
  const bool is_named =
      size > 1 && std::strncmp(program_invocation_short_name, SKEIN_AWAITED_PROGRAM, size) == 0;
  if (!is_named && dl_iterate_phdr(is_awaited, nullptr) == 0) return;
  Dl_info self{};
  if (dladdr(reinterpret_cast<void*>(load_hooks), &self) == 0) return;
  const auto stem = static_cast<int>(std::strlen(self.dli_fname) - std::strlen(".so"));
  std::array<char, PATH_MAX> path{};
  std::snprintf(path.data(), path.size(), "%.*s-hooks.so", stem, self.dli_fname);
  dlopen(path.data(), RTLD_NOW | RTLD_LOCAL);
}

}  // namespace
