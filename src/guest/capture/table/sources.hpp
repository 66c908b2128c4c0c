// The table of capture sources: what each is, how a program comes to load it, and what to tell the
// user when it does not. Unlike the sources themselves, it is part of the `skein` program.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "base/installation.hpp"
#include "capture/table/variables.hpp"
#include "live/sources.hpp"

namespace skein::sources {

// A program that is about to be recorded.
struct Loading {
  Variables& variables;
  std::filesystem::path library;  // the source's
  bool is_required;
  bool submits_only;
  std::span<const std::string> command;  // as far as it is known
  std::string_view gpu_counters;         // with commas between
};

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
  // Whether that is a finding in itself. For a GPU's source it is one if there is no GPU work.
  bool is_missed_if_not_loaded;
  void (*load)(const Loading& loading);
  std::string_view file;  // in lib/skein, for a source that has no library of its own

  [[nodiscard]] std::filesystem::path library() const;
  [[nodiscard]] bool is_built() const;
};

// Has every Python of the program call attach() of _skein_SOURCE.py with each of these modules,
// once it has imported that. They have commas between.
void load_on_import(const Loading& loading, std::string_view source, std::string_view modules);
// The `why_not_loaded` of such a source.
constexpr std::string_view python_path_was_lost =
    "Python lacked the PYTHONPATH that `skein record` sets; add to that variable instead of "
    "replacing it, and leave out -E, -I and -S";

// Each is defined by the about.cpp of its folder, even if the source cannot be built.
#define SKEIN_FOLDER(name) SourceInfo about_##name();
#include "live/sources.def"
#undef SKEIN_FOLDER

std::span<const SourceInfo> all_sources();
std::vector<std::string_view> source_names();
const SourceInfo& info_of(live::SourceId id);
// Throws an Error.
live::SourceId source_named(std::string_view name);

}  // namespace skein::sources
