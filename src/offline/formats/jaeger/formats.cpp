#include "formats/format.hpp"
#include "formats/jaeger/reader.hpp"

namespace skein::jaeger {

std::vector<Format> formats() {
  return {
      {.name = "jaeger", .read_as = "Jaeger's JSON", .recognises = recognises, .open = open_feed}};
}

}  // namespace skein::jaeger
