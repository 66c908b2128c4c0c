#include "capture/common/libraries.hpp"

#include <link.h>

namespace skein::capture {

std::string loaded_library(std::string_view name_start) {
  struct Search {
    std::string_view name_start;
    const char* found = "";
  } search{name_start};
  dl_iterate_phdr(
      [](dl_phdr_info* library, size_t /*size*/, void* data) {
        auto& wanted = *static_cast<Search*>(data);
        const std::string_view path = library->dlpi_name;
        if (!path.substr(path.rfind('/') + 1).starts_with(wanted.name_start)) return 0;
        wanted.found = library->dlpi_name;
        return 1;
      },
      &search);
  return search.found;
}

}  // namespace skein::capture
