#include "formats/format.hpp"
#include "formats/otlp/reader.hpp"
#include "formats/otlp/writer.hpp"

namespace skein::otlp {
namespace {

std::unique_ptr<Sink> create_by_ending(const std::string& path, const WriteOptions& options) {
  return path.ends_with(".json") || path.ends_with(".json.gz")
             ? streamed<make_json_writer>(path, options)
             : streamed<make_protobuf_writer>(path, options);
}

}  // namespace

std::vector<Format> formats() {
  return {{.name = "otlp",
           .read_as = "OTLP",
           .recognises = recognises,
           .open = open_feed,
           .ending = ".otlp",
           .create = create_by_ending,
           .is_certainly = recognises,
           .may_be_gzipped = true,
           .holds_only_requests = true},
          {.name = "otlp-json",
           .create = streamed<make_json_writer>,
           .may_be_gzipped = true,
           .holds_only_requests = true}};
}

}  // namespace skein::otlp
