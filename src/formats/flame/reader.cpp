#include "formats/flame/reader.hpp"

namespace skein::flame {
bool recognises(const Input&, std::string_view) {
  return false;
}
std::unique_ptr<Source> open_source(const Input&) {
  throw std::logic_error("unwritten");
}
}  // namespace skein::flame
