#include "capture/cuda/search.hpp"

#include <dlfcn.h>
#include <sys/auxv.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "capture/common/libraries.hpp"

namespace skein::cuda {
namespace {

namespace fs = std::filesystem;
using Paths = std::vector<fs::path>;

void append(Paths& paths, const Paths& more) {
  paths.insert(paths.end(), more.begin(), more.end());
}

bool is_there(const fs::path& path) {
  return access(path.c_str(), F_OK) == 0;
}

// The entries of a list with colons between them.
Paths listed_in(const char* variable) {
  const char* value = std::getenv(variable);
  std::istringstream list(value != nullptr ? value : "");
  Paths paths;
  for (std::string entry; std::getline(list, entry, ':');) {
    if (!entry.empty()) paths.emplace_back(entry);
  }
  return paths;
}

// A venv, a conda environment or /usr. `python` is the start of the folder's name, as "python3.12".
Paths packages_under(const fs::path& prefix, const std::string& python) {
  Paths folders;
  for (const char* libraries : {"lib", "lib64", "local/lib"}) {
    std::error_code none;
    for (const fs::directory_entry& entry : fs::directory_iterator(prefix / libraries, none)) {
      const fs::path& folder = entry.path();
      if (!folder.filename().string().starts_with(python)) continue;
      append(folders, {folder / "site-packages", folder / "dist-packages"});
    }
  }
  return folders;
}

// The folders of libraries, as pip's packages for CUDA 13 and 12 and conda's lay them out.
Paths cuda_folders_of(const Paths& packages) {
  Paths folders;
  for (const fs::path& folder : packages) {
    append(folders, {folder / "nvidia/cu13/lib", folder / "nvidia/cuda_cupti/lib"});
    const fs::path libraries = folder.parent_path().parent_path();
    if (is_there(libraries.parent_path() / "conda-meta")) folders.push_back(libraries);
  }
  return folders;
}

// Where this process's Python finds packages; nowhere if it has none. Asking it for sys.path would
// take the GIL, whose holder may be waiting for CUDA to finish starting.
Paths own_packages() {
  const auto version = reinterpret_cast<const char* (*)()>(dlsym(RTLD_DEFAULT, "Py_GetVersion"));
  if (version == nullptr) return {};
  const std::string full = version();
  const std::string python = "python" + full.substr(0, full.find('.', 2));

  Paths packages = listed_in("PYTHONPATH");
  for (const std::string& library : capture::loaded_libraries()) {
    const size_t end = library.find("-packages/");
    if (end != std::string::npos) packages.emplace_back(library.substr(0, end) + "-packages");
  }
  // A venv's interpreter is a link, and only the path by which it was started tells the venv. That
  // is the first of these for a script with a #! line, and the second for a name from the PATH.
  std::error_code unknown;
  for (const fs::path& program : {fs::path(program_invocation_name),
                                  fs::path(reinterpret_cast<const char*>(getauxval(AT_EXECFN)))}) {
    const fs::path prefix = fs::absolute(program, unknown).parent_path().parent_path();
    if (!is_there(prefix / "pyvenv.cfg")) continue;
    append(packages, packages_under(prefix, python));
    std::stringstream settings;
    settings << std::ifstream(prefix / "pyvenv.cfg").rdbuf();
    if (settings.str().find("system-site-packages = true") == std::string::npos) return packages;
  }
  for (const fs::path& home : listed_in("HOME")) {
    append(packages, packages_under(home / ".local", python));
  }
  const fs::path interpreter = fs::read_symlink("/proc/self/exe", unknown);
  append(packages, packages_under(interpreter.parent_path().parent_path(), python));
  return packages;
}

// Those of the user's Python, for a program that has none, on a machine with no toolkit.
Paths users_packages() {
  Paths prefixes = listed_in("VIRTUAL_ENV");
  append(prefixes, listed_in("CONDA_PREFIX"));
  for (const fs::path& folder : listed_in("PATH")) {
    if (is_there(folder / "python3"))
      prefixes.push_back((folder / "python3").parent_path().parent_path());
  }
  for (const fs::path& home : listed_in("HOME")) prefixes.push_back(home / ".local");
  Paths packages = listed_in("PYTHONPATH");
  for (const fs::path& prefix : prefixes) append(packages, packages_under(prefix, "python3"));
  return packages;
}

// An environment that was upgraded has the packages of both.
bool has_torch_for_cuda_12(const Paths& packages) {
  for (const fs::path& folder : packages) {
    std::ifstream file(folder / "torch/version.py");
    for (std::string line; std::getline(file, line);) {
      if (line.starts_with("cuda")) return line.find("'12.") != std::string::npos;
    }
  }
  return false;
}

// An empty folder stands for the loader's own search.
std::vector<std::string> copies_in(const Paths& folders, bool prefers_12) {
  std::vector<std::string> paths;
  for (const char* name : {prefers_12 ? "libcupti.so.12" : "libcupti.so.13",
                           prefers_12 ? "libcupti.so.13" : "libcupti.so.12"}) {
    for (const fs::path& folder : folders) {
      const std::string path = folder / name;
      const bool is_new = std::ranges::find(paths, path) == paths.end();
      if (is_new && (folder.empty() || is_there(path))) paths.push_back(path);
    }
  }
  return paths;
}

}  // namespace

// Two copies in one process would fight over the driver, so one that is loaded is the only choice.
// And the loader gives whichever we load to any library that asks for that name later, so one that
// the program's Python has is the only choice too.
std::vector<std::string> cupti_candidates() {
  if (const char* chosen = std::getenv("SKEIN_CUPTI")) return {chosen};
  for (const char* name : {"libcupti.so", "libcupti-"}) {  // a wheel may add a hash to the name
    if (std::string loaded = capture::loaded_library(name); !loaded.empty()) return {loaded};
  }

  const fs::path runtime = capture::loaded_library("libcudart.so");
  const bool has_runtime_12 = runtime.filename().string().starts_with("libcudart.so.12");
  const Paths packages = own_packages();
  const std::vector<std::string> own =
      copies_in(cuda_folders_of(packages), has_runtime_12 || has_torch_for_cuda_12(packages));
  if (!own.empty()) return {own.front()};

  // Most programs link their runtime statically, and then any that the driver accepts will do.
  Paths folders;
  if (!runtime.empty()) {
    // As a toolkit, an older toolkit and pip lay them out.
    const fs::path beside = runtime.parent_path();
    folders = {beside, beside / "../extras/CUPTI/lib64", beside / "../../../extras/CUPTI/lib64",
               beside / "../../cuda_cupti/lib"};
  }
  folders.emplace_back();
  Paths roots = listed_in("CUDA_HOME");
  append(roots, listed_in("CUDA_PATH"));
  roots.emplace_back("/usr/local/cuda");
  for (const fs::path& root : roots) append(folders, {root / "lib64", root / "extras/CUPTI/lib64"});
  append(folders, cuda_folders_of(users_packages()));
  return copies_in(folders, has_runtime_12);
}

}  // namespace skein::cuda
