#include "formats/csv/writer.hpp"
#include "formats/format.hpp"

namespace skein::csv {

std::vector<Format> formats() {
  return {{.name = "csv",
           .ending = ".csv",
           .create = streamed<make_writer>,
           .options = {"--table"},
           .may_be_gzipped = true}};
}

}  // namespace skein::csv
