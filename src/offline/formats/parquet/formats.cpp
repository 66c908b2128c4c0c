#include "formats/format.hpp"
#include "formats/parquet/helper.hpp"
#include "formats/parquet/writer.hpp"

namespace skein::parquet {

std::vector<Format> formats() {
  return {{.name = "parquet", .ending = ".parquet", .create = make_writer, .is_built = has_helper}};
}

}  // namespace skein::parquet
