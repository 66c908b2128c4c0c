#include "formats/format.hpp"
#include "formats/rocpd/feed.hpp"
#include "formats/rocpd/writer.hpp"

namespace skein::rocpd {

std::vector<Format> formats() {
  return {{.name = "rocpd",
           .read_as = "rocpd, .rpd",
           .recognises = recognises,
           .open = open_feed,
           .ending = ".db",
           .create = make_writer,
           .is_certainly = has_known_tables}};
}

}  // namespace skein::rocpd
