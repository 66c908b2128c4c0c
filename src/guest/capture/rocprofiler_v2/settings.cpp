#include "capture/rocprofiler_v2/settings.hpp"

#include <strings.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "base/error.hpp"

namespace skein::plugin {
namespace {

std::string value_of(const char* variable, const char* if_unset = "") {
  const char* value = std::getenv(variable);
  return value != nullptr && *value != '\0' ? value : if_unset;
}

// The program may change its folder before the end.
std::string in_output_folder(const std::string& name) {
  return std::filesystem::absolute(value_of("OUTPUT_PATH", ".")) / name;
}

void fill_in(std::string& text, const char* key, pid_t number) {
  while (const char* found = strcasestr(text.c_str(), key)) {
    text.replace(found - text.c_str(), std::strlen(key), std::to_string(number));
  }
}

}  // namespace

bool is_on(const char* variable, bool if_unset) {
  const std::string value = value_of(variable);
  const auto is_value = [&](const char* word) { return strcasecmp(word, value.c_str()) == 0; };
  if (value.empty()) return if_unset;
  if (std::ranges::any_of(std::array{"1", "on", "true", "yes"}, is_value)) return true;
  if (std::ranges::any_of(std::array{"0", "off", "false", "no"}, is_value)) return false;
  throw Error(std::string(variable) + " is " + in_quotes(value), "set it to 1 or 0");
}

std::string json_stem() {
  const std::string name = value_of("OUT_FILE_NAME");
  return in_output_folder((name.empty() ? "" : name + "_") + std::to_string(getpid()) + "_output");
}

std::string ctf_folder() {
  std::string folder = in_output_folder(value_of("OUTPUT_FILE", "trace-{PID}"));
  for (const char* key : {"$ENV{PID}", "{PID}"}) fill_in(folder, key, getpid());
  for (const char* key : {"$ENV{PPID}", "{PPID}"}) fill_in(folder, key, getppid());
  return folder;
}

}  // namespace skein::plugin
