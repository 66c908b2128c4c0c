#include "base/installation.hpp"

#include <dlfcn.h>
#include <link.h>

namespace skein {

std::filesystem::path installation() {
  static const char inside_this_file = 0;
  Dl_info unused;
  link_map* file = nullptr;
  dladdr1(&inside_this_file, &unused, reinterpret_cast<void**>(&file), RTLD_DL_LINKMAP);
  const bool is_library = file != nullptr && file->l_name[0] != '\0';
  std::error_code unknown;
  const std::filesystem::path path = is_library
                                         ? std::filesystem::canonical(file->l_name, unknown)
                                         : std::filesystem::read_symlink("/proc/self/exe", unknown);
  return path.parent_path().parent_path();
}

}  // namespace skein
