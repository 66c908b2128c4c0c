#include "capture/rocprofiler_v2/base_name.hpp"

namespace skein::plugin {

// From the end, since a result's type and a namespace may have brackets too. A name whose brackets
// do not pair stays whole.
std::string_view base_name_of(std::string_view kernel) {
  constexpr std::string_view closing = ")>]";
  constexpr std::string_view opening = "(<[";
  std::string_view rest = kernel;
  size_t kind = 0;
  for (int depth = 0; !rest.empty(); rest.remove_suffix(1)) {
    if (depth == 0 && rest.back() == ' ') continue;
    if (depth == 0) kind = closing.find(rest.back());
    if (kind == std::string_view::npos) break;
    if (rest.back() == closing[kind]) ++depth;
    if (rest.back() == opening[kind]) --depth;
  }
  rest.remove_prefix(rest.find_last_of(" :") + 1);
  return rest.empty() ? kernel : rest;
}

}  // namespace skein::plugin
