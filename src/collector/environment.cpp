#include "collector/environment.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include <map>
#include "collector/rocm_signs.hpp"
#include "collector/sources.hpp"
#include "live/layout.hpp"
#include "live/stacks.hpp"

namespace skein::collector {
namespace {

std::string value_of(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

class Variables {
 public:
  void set(const char* name, const std::string& value) { values_[name] = value; }

  // These hold one tool, and the user's choice stands.
  void set_if_free(const char* name, const std::string& value) {
    if (value_of(name).empty()) set(name, value);
  }

  void prepend(const char* name, const std::string& entry, const std::string& if_unset = "") {
    const std::string rest = current(name).empty() ? if_unset : current(name);
    set(name, rest.empty() ? entry : entry + ":" + rest);
  }

  void prepend_once(const char* name, const std::string& entry) {
    if (current(name).find(entry) == std::string::npos) prepend(name, entry);
  }

  void append(const char* name, const std::string& entry) {
    const std::string rest = current(name);
    if (rest.find(entry) == std::string::npos) set(name, rest.empty() ? entry : rest + ":" + entry);
  }

  [[nodiscard]] std::vector<std::string> all() const {
    std::vector<std::string> entries;
    entries.reserve(values_.size());
    for (const auto& [name, value] : values_)
      entries.push_back(std::string(name).append("=").append(value));
    return entries;
  }

 private:
  [[nodiscard]] std::string current(const char* name) const {
    const auto own = values_.find(name);
    return own != values_.end() ? own->second : value_of(name);
  }

  std::map<std::string, std::string> values_;
};

// An implicit layer sits above the explicit ones on every loader, so validation sees what it adds,
// and it is found whatever VK_LAYER_PATH says.
void add_vulkan(Variables& variables, const Options& options) {
  const std::string data = installation() / "share/skein";
  variables.prepend("XDG_DATA_DIRS", data, "/usr/local/share:/usr/share");
  // Newer loaders look nowhere else when this is set.
  if (constexpr const char* only = "VK_IMPLICIT_LAYER_PATH"; std::getenv(only) != nullptr) {
    variables.prepend(only, data + "/vulkan/implicit_layer.d");
  }
  if (options.submits_only) variables.set(live::gpu_detail_variable, "submits");
}

// ROCm's runtimes abort when a tool is named and they cannot open rocprofiler-sdk, which PyTorch's
// wheels do not bring. So the tool is named only along with the place of that.
void add_rocm(Variables& variables, const std::string& tool, bool is_required) {
  const std::string sdk = find_rocprofiler_sdk();
  if (sdk.empty() && !is_required) return;
  if (!sdk.empty()) variables.set_if_free("ROCPROFILER_REGISTER_LIBRARY", sdk);
  // The SDK drops the last entry of a list unless a colon follows it.
  const std::string others = value_of("ROCP_TOOL_LIBRARIES");
  variables.set("ROCP_TOOL_LIBRARIES", others.empty() ? tool : tool + ":" + others + ":");
}

void add_preload(Variables& variables, const std::filesystem::path& library,
                 decltype(&Variables::append) add = &Variables::append) {
  // The list is split at spaces too, and has no way to quote them.
  const bool has_space = library.string().find(' ') != std::string::npos;
  (variables.*add)("LD_PRELOAD", has_space ? library.filename() : library);
  if (has_space) variables.append("LD_LIBRARY_PATH", library.parent_path());
  // GCC's AddressSanitizer would end a program in which it is not the first library.
  variables.prepend_once("ASAN_OPTIONS", "verify_asan_link_order=0");
}

void add_source(Variables& variables, const SourceInfo& source, const Options& options,
                const std::vector<std::string>& command) {
  const bool is_required = options.required_sources.contains(source.id);
  switch (source.id) {
    case live::SourceId::vulkan:
      return add_vulkan(variables, options);
    case live::SourceId::opencl:
      // The last in the list is nearest to the program.
      return variables.append("OPENCL_LAYERS", source.library());
    case live::SourceId::cuda:
      return variables.set_if_free("CUDA_INJECTION64_PATH", source.library());
    case live::SourceId::rocm:
      return add_rocm(variables, source.library(), is_required);
    case live::SourceId::nvtx:
      return variables.set_if_free("NVTX_INJECTION64_PATH", source.library());
    case live::SourceId::roctx:
      // Every process gets a preloaded library, so none is preloaded without cause.
      if (is_required || may_use_roctx(command)) add_preload(variables, source.library());
  }
}

}  // namespace

std::vector<std::string> session_variables(const std::string& session_address,
                                           const Options& options,
                                           const std::vector<std::string>& command) {
  Variables variables;
  for (const SourceInfo& source : all_sources()) {
    if (source.is_built() && !options.disabled_sources.contains(source.id)) {
      add_source(variables, source, options, command);
    }
  }
  if (options.heap) {
    // Ahead of any allocator that the user preloads.
    add_preload(variables, installation() / "lib/skein/libskein-heap.so", &Variables::prepend_once);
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
