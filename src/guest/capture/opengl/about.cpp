#include <algorithm>
#include <array>
#include <fstream>
#include <sstream>

#include "capture/table/sources.hpp"

namespace skein::sources {
namespace {

// Libraries that draw or lead to drawing, and programs that start a display of their own.
bool names_opengl(std::string_view text) {
  constexpr std::array names = {"libGL.so", "libGLX.so", "libEGL.so", "libOpenGL.so", "libGLESv",
                                "libepoxy", "libGLEW",   "libglfw",   "libglut",      "libSDL",
                                "xvfb-run", "Xvfb",      "xinit",     "startx"};
  return std::ranges::any_of(
      names, [&](const char* name) { return text.find(name) != std::string_view::npos; });
}

// Empty unless the word is a file, here or in one of the folders.
std::string start_of_program(const std::string& word, const std::string& folders) {
  std::istringstream places(".:" + folders);
  for (std::string folder; std::getline(places, folder, ':');) {
    const std::filesystem::path path = std::filesystem::path(folder) / word;
    std::error_code unknown;
    if (!std::filesystem::is_regular_file(path, unknown)) continue;
    std::string start(std::min<size_t>(std::filesystem::file_size(path, unknown), 256 << 10), '\0');
    std::ifstream(path).read(start.data(), std::ssize(start));
    return start;
  }
  return "";
}

// A wrapper names the real program by a path, or by what follows a variable for its own folder.
bool script_leads_to_opengl(std::string script, const std::filesystem::path& path) {
  constexpr int most_paths = 64;
  std::ranges::replace_if(
      script, [](char letter) { return letter == '"' || letter == '\'' || letter == ';'; }, ' ');
  std::istringstream words(script);
  int paths = 0;
  for (std::string word; words >> word && paths < most_paths;) {
    const size_t slash = word.find('/');
    if (slash == std::string::npos) continue;
    ++paths;
    for (const std::string& name : {word, word.substr(slash + 1)}) {
      if (names_opengl(start_of_program(name, path.parent_path()))) return true;
    }
  }
  return false;
}

bool tells_of_opengl(const std::string& word) {
  const std::string start = start_of_program(word, inherited("PATH"));
  return names_opengl(word) || names_opengl(start) ||
         (start.starts_with("#!") && script_leads_to_opengl(start, word));
}

bool has_display_or_gpu() {
  std::error_code unknown;
  return !inherited("DISPLAY").empty() || !inherited("WAYLAND_DISPLAY").empty() ||
         std::filesystem::exists("/dev/dri", unknown) ||
         std::filesystem::exists("/dev/nvidiactl", unknown);
}

// OpenGL has no layers, and libglvnd's variables for choosing a driver would replace the user's
// choice or the system's. Every process gets a preloaded library, so none is preloaded without
// cause.
void load_opengl(const Loading& loading) {
  const auto words = loading.command.first(std::min<size_t>(loading.command.size(), 32));
  if (loading.is_required || has_display_or_gpu() || std::ranges::any_of(words, tells_of_opengl))
    loading.variables.preload(loading.library);
}

}  // namespace

SourceInfo about_opengl() {
  return {.id = live::SourceId::opengl,
          .name = "opengl",
          .title = "OpenGL",
          .is_gpu = true,
          .tested_on = "a software driver",
          .build_needs = "libglvnd-dev",
          .telltales = "_dri.so libgallium libnvidia-glcore libnvidia-eglcore",
          .why_not_loaded =
              "it made no context through libglvnd, replaced LD_PRELOAD, or showed no sign of "
              "OpenGL beforehand; for the last, add --require opengl",
          .load = load_opengl};
}

}  // namespace skein::sources
