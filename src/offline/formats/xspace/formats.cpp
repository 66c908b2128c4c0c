#include "formats/format.hpp"
#include "formats/xspace/reader.hpp"

namespace skein::xspace {

std::vector<Format> formats() {
  return {{.name = "xspace",
           .read_as = "XSpace (.xplane.pb)",
           .recognises = recognises,
           .open = open_feed}};
}

}  // namespace skein::xspace
