#include "formats/folder_search.hpp"

#include <algorithm>

namespace skein {

std::vector<std::filesystem::path> files_in(const Input& input, std::string_view ending) {
  namespace fs = std::filesystem;
  constexpr int deepest = 8;
  std::vector<fs::path> files;
  if (input.file.is_open()) return files;
  std::error_code error;
  fs::recursive_directory_iterator entry(input.path, fs::directory_options::skip_permission_denied,
                                         error);
  for (; !error && entry != fs::end(entry); entry.increment(error)) {
    if (entry.depth() == deepest) entry.disable_recursion_pending();
    std::error_code unused;
    if (entry->path().native().ends_with(ending) && entry->is_regular_file(unused))
      files.push_back(entry->path());
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace skein
