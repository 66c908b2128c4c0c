#include "formats/format.hpp"
#include "formats/pprof/reader.hpp"
#include "formats/pprof/writer.hpp"

namespace skein::pprof {
namespace {

// The format is gzipped on disk, whatever the file is called.
std::unique_ptr<Sink> create(const std::string& path, const WriteOptions& /*options*/) {
  return make_writer(gzipped(open_output(path)));
}

}  // namespace

std::vector<Format> formats() {
  return {{.name = "pprof",
           .read_as = "pprof",
           .recognises = recognises,
           .open = open_feed,
           .ending = ".pprof",
           .create = create,
           .is_certainly = recognises,
           .may_be_gzipped = true}};
}

}  // namespace skein::pprof
