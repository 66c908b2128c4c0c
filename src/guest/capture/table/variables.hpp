// Changes to the environment that a recorded program inherits from this process.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace skein::sources {

// Empty if it is not set.
std::string inherited(const char* name);

class Variables {
 public:
  void set(const char* name, const std::string& value) { values_[name] = value; }
  // For one that holds a single tool, where the user's choice stands.
  void set_if_free(const char* name, const std::string& value);

  // For lists with colons between their entries.
  void prepend(const char* name, const std::string& entry, const std::string& if_unset = "");
  void prepend_once(const char* name, const std::string& entry);
  void append(const char* name, const std::string& entry);
  void preload(const std::filesystem::path& library,
               decltype(&Variables::append) add = &Variables::append);

  // "NAME=value"
  [[nodiscard]] std::vector<std::string> all() const;

 private:
  [[nodiscard]] std::string current(const char* name) const;

  std::map<std::string, std::string> values_;
};

}  // namespace skein::sources
