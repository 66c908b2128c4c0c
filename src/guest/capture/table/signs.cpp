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

}  // namespace

bool command_mentions(std::span<const std::string> command,
                      std::initializer_list<std::string_view> names) {
  constexpr size_t most_words = 32;
  const auto mentions = [&](std::string_view text) {
    return std::ranges::any_of(
        names, [&](std::string_view name) { return text.find(name) != std::string_view::npos; });
  };
  return (!command.empty() && mentions(start_of_file(find_program(command[0])))) ||
         std::ranges::any_of(command.first(std::min(command.size(), most_words)),
                             [&](const std::string& word) {
                               return mentions(word) || mentions(start_of_file(word));
                             });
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
