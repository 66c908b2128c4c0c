#include <algorithm>
#include <fstream>
#include <sstream>

#include "capture/table/sources.hpp"

namespace skein::sources {
namespace {

// A word of a command: the server, a line for a shell, a script, or a program linked to libllama.
bool tells_of_llama(const std::string& word) {
  if (word.find("llama-server") != std::string::npos) return true;
  std::error_code unknown;
  if (!std::filesystem::is_regular_file(word, unknown)) return false;
  std::string start(std::min<size_t>(std::filesystem::file_size(word, unknown), 256 << 10), '\0');
  std::ifstream(word).read(start.data(), std::ssize(start));
  return start.find("llama-server") != std::string::npos ||
         start.find("libllama.so") != std::string::npos;
}

bool has_llama_server_on_path() {
  std::istringstream folders(inherited("PATH"));
  std::error_code unknown;
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (std::filesystem::exists(folder + "/llama-server", unknown)) return true;
  }
  return false;
}

// llama.cpp has no variable that loads a tool in all its builds. Every process gets a preloaded
// library, so none is preloaded without cause.
void load_llama(const Loading& loading) {
  const auto words = loading.command.first(std::min<size_t>(loading.command.size(), 32));
  if (loading.is_required || std::ranges::any_of(words, tells_of_llama) ||
      has_llama_server_on_path())
    loading.variables.preload(loading.library);
}

}  // namespace

SourceInfo about_llama() {
  return {.id = live::SourceId::llama,
          .name = "llama",
          .title = "llama.cpp",
          .is_gpu = false,
          .tested_on = "llama-server on the CPU",
          .telltales = "libllama-common",
          .why_not_loaded =
              "nothing showed beforehand that it would run llama-server; add --require llama",
          .is_missed_if_not_loaded = true,
          .load = load_llama};
}

}  // namespace skein::sources
