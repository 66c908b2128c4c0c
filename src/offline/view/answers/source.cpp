// The lines of source around an event. The page names an event and never a path, and only files
// that look like source are read.
#include <fcntl.h>

#include <filesystem>
#include <sstream>

#include "base/file.hpp"
#include "formats/flame/boxes.hpp"
#include "view/answers/answers.hpp"
#include "view/lanes/records.hpp"

namespace skein::view {
namespace {

namespace fs = std::filesystem;

bool is_source(const fs::path& path) {
  constexpr std::array endings = {".c",   ".cc",  ".cpp", ".cxx", ".h",   ".hh",  ".hpp", ".hxx",
                                  ".inl", ".ipp", ".tcc", ".cu",  ".cuh", ".cl",  ".hip", ".py",
                                  ".pyx", ".rs",  ".go",  ".zig", ".f",   ".f90", ".F90", ".java",
                                  ".kt",  ".js",  ".ts",  ".jl",  ".rb",  ".m",   ".mm",  ".swift"};
  constexpr uintmax_t largest = uintmax_t{16} << 20;
  std::error_code error;
  return std::ranges::find(endings, path.extension()) != endings.end() &&
         fs::is_regular_file(path, error) && fs::file_size(path, error) <= largest;
}

bool is_newer(const fs::path& source, const std::string& trace) {
  std::error_code error;
  const fs::file_time_type recorded = fs::last_write_time(trace, error);
  return !error && fs::last_write_time(source, error) > recorded;
}

}  // namespace

std::string source_json(const Asking& ask) {
  constexpr int64_t context = 4;
  constexpr size_t longest_line = 300;
  Records records(ask.file);
  const Item item = ask.event().item;
  const Site site = records.label(item.label).site;
  StackFrame place = {site.function, site.file, site.line};
  if (ask.has("frame")) {
    const std::vector<StackFrame> stack = records.stack_of(item);
    place = stack.at(ask.number("frame", 0, std::ssize(stack) - 1));
  }

  std::error_code error;
  const fs::path path = fs::canonical(place.file, error);
  if (error || place.line == 0 || !is_source(path)) return "null\n";
  const File file = File::open(path, O_RDONLY | O_NONBLOCK);
  std::istringstream text(file.read_at(0, file.size()));
  const int64_t first = std::max<int64_t>(place.line - context, 1);
  std::vector<std::string> lines;
  std::string line;
  for (int64_t number = 1; number <= place.line + context && std::getline(text, line); ++number) {
    if (line.ends_with('\r')) line.pop_back();
    if (number >= first) lines.push_back(flame::shortened(line, longest_line));
  }
  if (first + std::ssize(lines) <= place.line) return "null\n";

  render::Json json;
  json.object([&] {
    json.field("file", path.string())
        .field("line", place.line)
        .field("first", first)
        .field("changed", is_newer(path, ask.trace.index.subject().paths[0]));
    json.key("lines").array([&] {
      for (const std::string& each : lines) json.value(each);
    });
  });
  return json.text();
}

}  // namespace skein::view
