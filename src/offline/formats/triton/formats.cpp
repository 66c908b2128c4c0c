#include "formats/format.hpp"
#include "formats/triton/reader.hpp"
#include "formats/triton/writer.hpp"

namespace skein::triton {

std::vector<Format> formats() {
  return {{.name = "triton",
           .read_as = "Triton's JSON",
           .recognises = recognises,
           .open = open_feed,
           .create = streamed<make_writer>,
           .is_certainly = has_activities,
           .may_be_gzipped = true,
           .holds_only_requests = true}};
}

}  // namespace skein::triton
