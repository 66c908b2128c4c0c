#include "formats/format.hpp"
#include "formats/nsight/reader.hpp"
#include "formats/nsight/report_file.hpp"

namespace skein::nsight {

std::vector<Format> formats() {
  return {
      {.name = "nsight",
       .read_as = "Nsight Systems' SQLite export",
       .recognises = is_export,
       .open = open_export},
      {.name = "nsys-rep", .read_as = ".nsys-rep", .recognises = is_report, .open = open_report}};
}

}  // namespace skein::nsight
