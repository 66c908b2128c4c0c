#include "capture/table/signs.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "capture/table/variables.hpp"

namespace skein::sources {
namespace {

// Reading anything but a plain file could take its content away, or block.
std::string start_of_file(const std::string& path) {
  constexpr size_t most = size_t{256} << 10;
  std::error_code unknown;
  if (!std::filesystem::is_regular_file(path, unknown)) return "";
  std::string start(std::min<size_t>(std::filesystem::file_size(path, unknown), most), '\0');
  std::ifstream(path).read(start.data(), std::ssize(start));
  return start;
}

using Names = std::initializer_list<std::string_view>;

bool has_any_of(std::string_view text, Names names) {
  return std::ranges::any_of(
      names, [&](std::string_view name) { return text.find(name) != std::string_view::npos; });
}

// A wrapper names the real program by a path, or by what follows a variable for its own folder.
bool script_leads_to(std::string script, const std::filesystem::path& path, Names names) {
  constexpr int most_paths = 64;
  std::ranges::replace_if(
      script, [](char letter) { return letter == '"' || letter == '\'' || letter == ';'; }, ' ');
  std::istringstream words(script);
  int paths = 0;
  for (std::string word; words >> word && paths < most_paths;) {
    const size_t slash = word.find('/');
    if (slash == std::string::npos) continue;
    ++paths;
    for (const std::filesystem::path& program :
         {std::filesystem::path(word), path.parent_path() / word,
          path.parent_path() / word.substr(slash + 1)}) {
      if (has_any_of(start_of_file(program), names)) return true;
    }
  }
  return false;
}

bool word_mentions(const std::string& word, Names names) {
  std::string start = start_of_file(word);
  const std::string path = start.empty() ? find_program(word) : word;
  if (start.empty()) start = start_of_file(path);
  return has_any_of(word, names) || has_any_of(start, names) ||
         (start.starts_with("#!") && script_leads_to(start, path, names));
}

}  // namespace

bool command_mentions(std::span<const std::string> command, Names names) {
  constexpr size_t most_words = 32;
  return std::ranges::any_of(command.first(std::min(command.size(), most_words)),
                             [&](const std::string& word) { return word_mentions(word, names); });
}

std::string find_program(const std::string& name) {
  std::istringstream folders(inherited("PATH"));
  std::error_code unknown;
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (std::filesystem::exists(folder.append("/").append(name), unknown)) return folder;
  }
  return "";
}

}  // namespace skein::sources
