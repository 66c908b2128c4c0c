#include "formats/perfetto/reader.hpp"

namespace skein::perfetto {
bool recognises(const Input&, std::string_view) {
  return false;
}
std::unique_ptr<Source> open_source(const Input&) {
  throw std::logic_error("unwritten");
}
}  // namespace skein::perfetto
