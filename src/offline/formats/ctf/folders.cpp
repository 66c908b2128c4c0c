#include "formats/ctf/folders.hpp"

#include <fcntl.h>

#include <algorithm>
#include <filesystem>

#include "formats/ctf/reader.hpp"

namespace skein::ctf {
namespace {

namespace fs = std::filesystem;

// Plain, in packets of either byte order, or CTF 2.
bool is_metadata(std::string_view head) {
  return head.starts_with("/* CTF 1") || head.starts_with("\x57\x1d\xd1\x75") ||
         head.starts_with("\x75\xd1\x1d\x57") ||
         (head.starts_with('\x1e') && head.find("preamble") != std::string_view::npos);
}

}  // namespace

std::vector<std::string> trace_folders(const Input& input) {
  constexpr int max_depth = 8;
  std::error_code error;
  if (input.file.is_open()) {
    if (input.is_copy || fs::path(input.path).filename() != "metadata" || !is_metadata(input.head))
      return {};
    return {fs::absolute(input.path).parent_path()};
  }
  std::vector<std::string> folders;
  fs::recursive_directory_iterator entry(fs::absolute(input.path),
                                         fs::directory_options::skip_permission_denied, error);
  for (; !error && entry != fs::end(entry); entry.increment(error)) {
    if (entry.depth() == max_depth) entry.disable_recursion_pending();
    std::error_code unused;
    if (entry->path().filename() != "metadata" || !entry->is_regular_file(unused)) continue;
    const std::string folder = entry->path().parent_path();
    if (is_metadata(metadata_head(folder))) folders.push_back(folder);
  }
  std::ranges::sort(folders);
  return folders;
}

std::string metadata_head(const std::string& folder) {
  return File::open(folder + "/metadata", O_RDONLY).read_at(0, 4096);
}

bool recognises(const Input& input) {
  return !trace_folders(input).empty();
}

}  // namespace skein::ctf
