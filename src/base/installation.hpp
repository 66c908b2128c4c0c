#pragma once

#include <filesystem>

namespace skein {

// The folder that holds this program's bin/, lib/ and share/.
inline std::filesystem::path installation() {
  std::error_code unknown;
  return std::filesystem::read_symlink("/proc/self/exe", unknown).parent_path().parent_path();
}

}  // namespace skein
