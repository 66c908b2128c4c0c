#include "capture/cuda/cupti.hpp"

#include <cstdlib>
#include <filesystem>

#include "capture/common/libraries.hpp"

namespace skein::cuda {

namespace fs = std::filesystem;

std::string Cupti::open(const std::string& path) {
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) return dlerror();
  capture::Lookup find(library);
#define SKEIN_CUPTI_FIND(Name) find(Name, "cupti" #Name);
  SKEIN_CUPTI_CALLS(SKEIN_CUPTI_FIND)
#undef SKEIN_CUPTI_FIND
  return find.missing() == nullptr ? "" : path + " lacks " + find.missing();
}

std::string Cupti::name_of(CUptiResult result) const {
  const char* name = nullptr;
  if (GetResultString(result, &name) == CUPTI_SUCCESS && name != nullptr) return name;
  return "error " + std::to_string(result);
}

// Two copies in one process would fight over the driver, so one that is loaded is the only choice.
// Next comes the one that belongs to the program's runtime. Most programs link that statically,
// and then any that the driver accepts will do.
std::vector<std::string> cupti_candidates() {
  if (const char* chosen = std::getenv("SKEIN_CUPTI")) return {chosen};
  if (std::string loaded = capture::loaded_library("libcupti.so"); !loaded.empty()) return {loaded};

  const fs::path runtime = capture::loaded_library("libcudart.so");
  std::vector<fs::path> folders;
  if (!runtime.empty()) {
    // As a toolkit, an older toolkit and pip lay them out.
    const fs::path beside = runtime.parent_path();
    folders = {beside, beside / "../extras/CUPTI/lib64", beside / "../../../extras/CUPTI/lib64",
               beside / "../../cuda_cupti/lib"};
  }
  folders.emplace_back();  // the loader's own search
  for (const char* root : std::initializer_list<const char*>{
           std::getenv("CUDA_HOME"), std::getenv("CUDA_PATH"), "/usr/local/cuda"}) {
    if (root == nullptr) continue;
    folders.insert(folders.end(),
                   {fs::path(root) / "lib64", fs::path(root) / "extras/CUPTI/lib64"});
  }

  std::vector<std::string> majors = {"13", "12"};
  if (runtime.filename().string().starts_with("libcudart.so.12")) std::swap(majors[0], majors[1]);
  std::vector<std::string> paths;
  for (const std::string& major : majors) {
    for (const fs::path& folder : folders) {
      std::error_code unknown;
      const fs::path path = folder / ("libcupti.so." + major);
      if (folder.empty() || fs::exists(path, unknown)) paths.push_back(path);
    }
  }
  return paths;
}

}  // namespace skein::cuda
