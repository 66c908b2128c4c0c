#include "formats/format.hpp"
#include "formats/rocprofv3/reader.hpp"

namespace skein::rocprofv3 {

std::vector<Format> formats() {
  return {{.name = "rocprofv3",
           .read_as = "rocprofv3's JSON",
           .recognises = recognises,
           .open = open_feed,
           .is_certainly = recognises}};
}

}  // namespace skein::rocprofv3
