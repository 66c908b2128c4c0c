#include "collector/environment.hpp"

#include <unistd.h>

#include <algorithm>

#include "capture/table/sources.hpp"
#include "live/layout.hpp"
#include "live/stacks.hpp"

namespace skein::collector {

std::vector<std::string> session_variables(const std::string& session_address,
                                           const Options& options,
                                           const std::vector<std::string>& command) {
  sources::Variables variables;
  variables.set(live::libraries_variable, installation() / "lib");
  for (const sources::SourceInfo& source : sources::all_sources()) {
    if (!source.is_built() || options.disabled_sources.contains(source.id)) continue;
    source.load({variables, source.library(), options.required_sources.contains(source.id),
                 options.submits_only, command, options.gpu_counters});
  }
  if (options.heap) {
    // Ahead of any allocator that the user preloads.
    variables.preload(installation() / "lib/skein/libskein-heap.so",
                      &sources::Variables::prepend_once);
    variables.set(live::heap_sample_variable, std::to_string(options.heap_sample));
  }
  std::vector<std::string> all = variables.all();
  all.insert(all.begin(), live::session_variable + ("=" + session_address));
  return all;
}

std::vector<std::string> environment_with(const std::vector<std::string>& variables) {
  std::vector<std::string> all;
  for (char** inherited = environ; *inherited != nullptr; ++inherited) {
    const std::string_view entry = *inherited;
    const bool is_replaced = std::any_of(variables.begin(), variables.end(), [&](const auto& ours) {
      return entry.starts_with(ours.substr(0, ours.find('=') + 1));
    });
    if (!is_replaced) all.emplace_back(entry);
  }
  all.insert(all.end(), variables.begin(), variables.end());
  return all;
}

}  // namespace skein::collector
