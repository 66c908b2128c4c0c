#include "formats/format.hpp"
#include "formats/rocprofv3_csv/reader.hpp"

namespace skein::rocprofv3_csv {

std::vector<Format> formats() {
  return {{.name = "rocprofv3-csv",
           .read_as = "rocprofv3's CSV",
           .recognises = recognises,
           .open = open_feed}};
}

}  // namespace skein::rocprofv3_csv
