#include "capture/table/sources.hpp"

#include <fmt/format.h>

#include <array>

#include "base/error.hpp"

namespace skein::sources {

std::filesystem::path SourceInfo::library() const {
  if (!file.empty()) return installation() / "lib/skein" / file;
  return installation() / ("lib/skein/libskein-" + std::string(name) + ".so");
}

bool SourceInfo::is_built() const {
  std::error_code unknown;
  return std::filesystem::exists(library(), unknown);
}

void load_on_import(const Loading& loading, std::string_view source, std::string_view modules) {
  // Python runs the first sitecustomize.py on its path. That one hands on to the user's own.
  loading.variables.prepend_once("PYTHONPATH", installation() / "lib/skein/python");
  loading.variables.append("SKEIN_PYTHON_SOURCES", fmt::format("{}={}", source, modules));
}

std::span<const SourceInfo> all_sources() {
  static const std::array all = {
#define SKEIN_FOLDER(name) about_##name(),
#include "live/sources.def"
#undef SKEIN_FOLDER
  };
  return all;
}

std::vector<std::string_view> source_names() {
  std::vector<std::string_view> names;
  for (const SourceInfo& source : all_sources()) names.push_back(source.name);
  return names;
}

const SourceInfo& info_of(live::SourceId id) {
  return all_sources()[static_cast<size_t>(id)];
}

live::SourceId source_named(std::string_view name) {
  for (const SourceInfo& source : all_sources()) {
    if (source.name == name) return source.id;
  }
  throw Error(in_quotes(name) + " is not a source",
              fmt::format("the sources are {}", fmt::join(source_names(), ", ")));
}

}  // namespace skein::sources
