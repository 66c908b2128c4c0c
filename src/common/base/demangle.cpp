#include "base/demangle.hpp"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>

namespace skein {

std::string demangled(std::string_view symbol) {
  if (symbol.ends_with(".kd")) symbol.remove_suffix(3);
  std::string name(symbol);
  // Without the test, a kernel called "f" would become the type "float".
  if (!name.starts_with("_Z")) return name;
  const std::unique_ptr<char, decltype(&std::free)> plain(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
  return plain ? plain.get() : name;
}

}  // namespace skein
