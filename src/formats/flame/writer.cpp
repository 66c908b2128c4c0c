#include "formats/flame/writer.hpp"

namespace skein::flame {
std::unique_ptr<Sink> make_folded_writer(std::unique_ptr<Output>, const WriteOptions&) {
  throw std::logic_error("unwritten");
}
std::unique_ptr<Sink> make_svg_writer(std::unique_ptr<Output>, const WriteOptions&) {
  throw std::logic_error("unwritten");
}
}  // namespace skein::flame
