#include "formats/chrome/reader.hpp"
#include "formats/chrome/v8_profile.hpp"
#include "formats/chrome/writer.hpp"
#include "formats/format.hpp"

namespace skein::chrome {

std::vector<Format> formats() {
  return {{.name = "cpuprofile",
           .read_as = "V8's .cpuprofile",
           .recognises = is_cpuprofile,
           .open = open_cpuprofile},
          {.name = "chrome",
           .read_as = "Chrome JSON",
           .recognises = recognises,
           .open = open_feed,
           .ending = ".json",
           .create = streamed<make_writer>,
           .options = {"--no-flows"},
           .is_certainly = has_trace_events,
           .may_be_gzipped = true}};
}

}  // namespace skein::chrome
