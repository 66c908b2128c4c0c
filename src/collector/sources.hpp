// The table of capture sources: what each is, how a program comes to load it, and what to tell the
// user when it does not.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "base/installation.hpp"
#include "live/sources.hpp"

namespace skein::collector {

struct SourceInfo {
  live::SourceId id;
  std::string_view name;   // on the command line, and in its library's file name
  std::string_view title;  // in sentences
  bool is_gpu;
  bool has_run_on_hardware;
  std::string_view tested_on;
  std::string_view build_needs;
  // Parts of the file names of libraries that a process has only if it uses the API, with spaces
  // between.
  std::string_view telltales;
  std::string_view why_not_loaded;  // though the process has such a library

  [[nodiscard]] std::filesystem::path library() const;
  [[nodiscard]] bool is_built() const;
};

std::span<const SourceInfo> all_sources();
const SourceInfo& info_of(live::SourceId id);
// Throws an Error.
live::SourceId source_named(std::string_view name);

}  // namespace skein::collector
