#include "capture/table/variables.hpp"

#include <cstdlib>

namespace skein::sources {

std::string inherited(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

void Variables::set_if_free(const char* name, const std::string& value) {
  if (inherited(name).empty()) set(name, value);
}

void Variables::prepend(const char* name, const std::string& entry, const std::string& if_unset) {
  const std::string rest = current(name).empty() ? if_unset : current(name);
  set(name, rest.empty() ? entry : entry + ":" + rest);
}

void Variables::prepend_once(const char* name, const std::string& entry) {
  if (current(name).find(entry) == std::string::npos) prepend(name, entry);
}

void Variables::append(const char* name, const std::string& entry) {
  const std::string rest = current(name);
  if (rest.find(entry) == std::string::npos) set(name, rest.empty() ? entry : rest + ":" + entry);
}

void Variables::preload(const std::filesystem::path& library, decltype(&Variables::append) add) {
  // The list is split at spaces too, and has no way to quote them.
  const bool has_space = library.string().find(' ') != std::string::npos;
  (this->*add)("LD_PRELOAD", has_space ? library.filename() : library);
  if (has_space) append("LD_LIBRARY_PATH", library.parent_path());
  // GCC's AddressSanitizer would end a program in which it is not the first library.
  prepend_once("ASAN_OPTIONS", "verify_asan_link_order=0");
}

std::vector<std::string> Variables::all() const {
  std::vector<std::string> entries;
  entries.reserve(values_.size());
  for (const auto& [name, value] : values_)
    entries.push_back(std::string(name).append("=").append(value));
  return entries;
}

std::string Variables::current(const char* name) const {
  const auto own = values_.find(name);
  return own != values_.end() ? own->second : inherited(name);
}

}  // namespace skein::sources
