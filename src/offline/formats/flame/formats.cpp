#include "formats/flame/reader.hpp"
#include "formats/flame/svg.hpp"
#include "formats/flame/writer.hpp"
#include "formats/format.hpp"

namespace skein::flame {

std::vector<Format> formats() {
  return {{.name = "folded",
           .read_as = "folded stacks",
           .recognises = recognises,
           .open = open_feed,
           .ending = ".folded",
           .create = streamed<make_folded_writer>,
           .options = {"--weight"},
           .is_certainly = has_only_stacks,
           .may_be_gzipped = true},
          {.name = "flamegraph",
           .ending = ".svg",
           .create = streamed<make_svg_writer>,
           .options = {"--weight"},
           .is_certainly = [](const Input& input) { return begins_as_picture(input.head); }}};
}

}  // namespace skein::flame
