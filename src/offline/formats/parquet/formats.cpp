#include "formats/format.hpp"
#include "formats/parquet/writer.hpp"

namespace skein::parquet {

std::vector<Format> formats() {
  return {{.name = "parquet", .ending = ".parquet", .create = make_writer}};
}

}  // namespace skein::parquet
