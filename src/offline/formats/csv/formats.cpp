#include "formats/csv/table.hpp"
#include "formats/csv/writer.hpp"
#include "formats/format.hpp"

namespace skein::csv {

std::vector<Format> formats() {
  return {{.name = "csv",
           .ending = ".csv",
           .create = streamed<make_writer>,
           .options = {"--table"},
           .is_certainly = [](const Input& input) { return begins_with_header(input.head); },
           .may_be_gzipped = true}};
}

}  // namespace skein::csv
