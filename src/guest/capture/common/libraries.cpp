#include "capture/common/libraries.hpp"

#include <link.h>

namespace skein::capture {

std::vector<std::string> loaded_libraries() {
  std::vector<std::string> paths;
  dl_iterate_phdr(
      [](dl_phdr_info* library, size_t /*size*/, void* list) {
        static_cast<std::vector<std::string>*>(list)->emplace_back(library->dlpi_name);
        return 0;
      },
      &paths);
  return paths;
}

std::string loaded_library(std::string_view name_start) {
  for (const std::string& path : loaded_libraries()) {
    if (std::string_view(path).substr(path.rfind('/') + 1).starts_with(name_start)) return path;
  }
  return "";
}

}  // namespace skein::capture
