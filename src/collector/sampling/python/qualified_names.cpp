#include "collector/sampling/python/qualified_names.hpp"

#include <filesystem>
#include <fstream>
#include <optional>

namespace skein::collector {
namespace {

struct Block {
  size_t indentation;
  std::string name;
  bool is_function;
};

std::optional<Block> block_begun_by(std::string_view line, size_t indentation) {
  line.remove_prefix(indentation);
  for (const std::string_view word : {"class ", "def ", "async def "}) {
    if (!line.starts_with(word)) continue;
    line.remove_prefix(word.size());
    return Block{indentation, std::string(line.substr(0, line.find_first_of("(: "))),
                 word != "class "};
  }
  return std::nullopt;
}

// Those of a string that goes on in the next line.
std::string_view quotes_open_after(std::string_view line, std::string_view quotes) {
  for (const std::string_view each : {R"(""")", "'''"}) {
    for (size_t at = line.find(each); at != std::string::npos;
         at = line.find(each, at + each.size())) {
      if (quotes.empty() || quotes == each) quotes = quotes.empty() ? each : "";
    }
  }
  return quotes;
}

std::string prefix_of(const std::vector<Block>& blocks) {
  std::string prefix;
  for (const Block& block : blocks) prefix += block.name + (block.is_function ? ".<locals>." : ".");
  return prefix;
}

// It goes by indentation, as Python does, and passes over the lines inside long strings.
std::string qualified_in(std::istream& source, const std::string& name, uint32_t first_line) {
  constexpr uint32_t most_decorator_lines = 50;
  const bool is_nameless = name.starts_with('<');
  std::vector<Block> open;
  std::string_view quotes;
  std::string line;
  for (uint32_t number = 1;
       number <= first_line + most_decorator_lines && std::getline(source, line); ++number) {
    const size_t indentation = line.find_first_not_of(" \t\r");
    if (indentation == std::string::npos || (quotes.empty() && line[indentation] == '#')) continue;
    const bool is_statement = quotes.empty() && line[indentation] != ')';
    quotes = quotes_open_after(line, quotes);
    if (!is_statement) continue;
    std::erase_if(open, [&](const Block& block) { return block.indentation >= indentation; });
    const std::optional<Block> begun = block_begun_by(line, indentation);
    if (number >= first_line && (begun || is_nameless)) {
      if (!is_nameless && begun->name != name) break;
      return prefix_of(open) + name;
    }
    if (begun) open.push_back(*begun);
  }
  return name;
}

}  // namespace

std::string QualifiedNames::operator()(const Frame& names, uint32_t first_line) {
  constexpr size_t most_names = 50'000;
  constexpr uintmax_t largest_source = uintmax_t{4} << 20;
  if (known_.size() >= most_names) known_.clear();
  const auto [known, is_new] =
      known_.try_emplace({names.file, first_line, names.function}, names.function);
  std::error_code missing;
  // It fails for anything but a plain file, whose reading could block.
  if (is_new && names.function != "<module>" &&
      std::filesystem::file_size(names.file, missing) <= largest_source) {
    std::ifstream source(names.file);
    known->second = qualified_in(source, names.function, first_line);
  }
  return known->second;
}

}  // namespace skein::collector
