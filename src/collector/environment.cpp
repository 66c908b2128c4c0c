#include "collector/environment.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "live/layout.hpp"

namespace skein::collector {
namespace {

// The folder that holds bin/, lib/ and share/.
std::filesystem::path installation() {
  std::error_code unknown;
  return std::filesystem::read_symlink("/proc/self/exe", unknown).parent_path().parent_path();
}

std::string prepended(const char* name, const std::string& entry, const std::string& if_unset) {
  const char* value = std::getenv(name);
  return std::string(name) + "=" + entry + ":" +
         (value == nullptr || *value == '\0' ? if_unset : value);
}

// An implicit layer sits above the explicit ones on every loader, so validation sees what it adds,
// and it is found whatever VK_LAYER_PATH says.
void add_vulkan(std::vector<std::string>& variables) {
  const std::string data = installation() / "share/skein";
  variables.push_back(prepended("XDG_DATA_DIRS", data, "/usr/local/share:/usr/share"));
  // Newer loaders look nowhere else when this is set.
  if (constexpr const char* only = "VK_IMPLICIT_LAYER_PATH"; std::getenv(only) != nullptr) {
    variables.push_back(prepended(only, data + "/vulkan/implicit_layer.d", ""));
  }
}

}  // namespace

std::vector<std::string> session_variables(const std::string& session_address) {
  std::vector<std::string> variables = {live::session_variable + ("=" + session_address)};
  add_vulkan(variables);
  return variables;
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
