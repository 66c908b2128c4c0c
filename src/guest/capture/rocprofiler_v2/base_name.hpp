#pragma once

#include <string_view>

namespace skein::plugin {

// A kernel's demangled name without its type, namespaces, template arguments and parameters.
std::string_view base_name_of(std::string_view kernel);

}  // namespace skein::plugin
