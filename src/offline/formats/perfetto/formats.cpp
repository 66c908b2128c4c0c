#include "formats/format.hpp"
#include "formats/perfetto/reader.hpp"
#include "formats/perfetto/writer.hpp"

namespace skein::perfetto {

std::vector<Format> formats() {
  return {{.name = "perfetto",
           .read_as = "Perfetto",
           .recognises = recognises,
           .open = open_feed,
           .ending = ".pftrace",
           .create = streamed<make_writer>,
           .options = {"--no-flows"},
           .is_certainly = recognises,
           .may_be_gzipped = true}};
}

}  // namespace skein::perfetto
