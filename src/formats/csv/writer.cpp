#include "formats/csv/writer.hpp"

namespace skein::csv {
std::unique_ptr<Sink> make_writer(std::unique_ptr<Output>, const WriteOptions&) {
  throw std::logic_error("unwritten");
}
}  // namespace skein::csv
