#include "capture/table/rocm_signs.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "capture/table/variables.hpp"

namespace skein::sources {
namespace {

namespace fs = std::filesystem;

constexpr std::array roctx_libraries = {"libroctx64.so.4", "librocprofiler-sdk-roctx.so.1",
                                        "librocprofiler-sdk-roctx.so.0"};

std::string find_library(std::string_view name) {
  const std::string rocm = inherited("ROCM_PATH");
  std::istringstream folders(inherited("LD_LIBRARY_PATH") + ":" +
                             (rocm.empty() ? "/opt/rocm" : rocm) +
                             "/lib:/usr/lib/x86_64-linux-gnu:/usr/lib64:/usr/lib");
  for (std::string folder; std::getline(folders, folder, ':');) {
    std::error_code unknown;
    const fs::path path = fs::path(folder) / name;
    if (!folder.empty() && fs::exists(path, unknown)) return fs::absolute(path, unknown);
  }
  return "";
}

// The names of the libraries that a program needs lie near its start.
bool is_linked_to_roctx(const std::string& path) {
  std::error_code unknown;
  if (!fs::is_regular_file(path, unknown)) return false;
  std::ifstream file(path);
  std::string start(4, '\0');
  if (!file.read(start.data(), 4) || start != "\177ELF") return false;
  start.resize(std::min<size_t>(fs::file_size(path, unknown), size_t{1} << 20));
  file.read(start.data(), static_cast<std::streamsize>(start.size()));
  return std::ranges::any_of(
      roctx_libraries, [&](const char* name) { return start.find(name) != std::string::npos; });
}

}  // namespace

std::string find_rocprofiler_sdk() {
  for (const char* name :
       {"librocprofiler-sdk.so.1", "librocprofiler-sdk.so.0", "librocprofiler-sdk.so"}) {
    if (std::string path = find_library(name); !path.empty()) return path;
  }
  return "";
}

bool may_use_roctx(std::span<const std::string> command) {
  constexpr size_t most_words = 32;
  std::error_code unknown;
  return fs::exists("/dev/kfd", unknown) ||
         std::ranges::any_of(roctx_libraries,
                             [](const char* name) { return !find_library(name).empty(); }) ||
         std::any_of(command.begin(),
                     command.begin() + static_cast<ptrdiff_t>(std::min(command.size(), most_words)),
                     is_linked_to_roctx);
}

}  // namespace skein::sources
