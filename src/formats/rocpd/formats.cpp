#include "formats/format.hpp"
#include "formats/rocpd/source.hpp"
#include "formats/rocpd/writer.hpp"

namespace skein::rocpd {

std::vector<Format> formats() {
  return {{.name = "rocpd",
           .read_as = "rocpd, .rpd",
           .recognises = recognises,
           .open = open_source,
           .ending = ".db",
           .create = make_writer,
           .is_certainly = has_known_tables}};
}

}  // namespace skein::rocpd
